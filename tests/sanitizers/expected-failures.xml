<?xml version="1.0" encoding="utf-8"?>
<ComputeSanitizerOutput>
  <!-- solver_memory asks for more memory than any card has. -->
  <record>
    <kind>Api</kind>
    <what><api>cudaMalloc</api><result>2</result></what>
  </record>
  <!-- NCCL probes its kernels as it starts, and some are not built for every card. The same
       failure in a kernel of Sheaf's would still fail its test. -->
  <record>
    <kind>Api</kind>
    <what><api>cudaFuncGetAttributes</api><result>209</result></what>
  </record>
  <record>
    <kind>Api</kind>
    <what><api>cudaGetLastError</api><result>209</result></what>
  </record>
</ComputeSanitizerOutput>
