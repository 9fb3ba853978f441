#include "common/text.h"
#include "fuzz/fuzzing.h"
#include "peers/adapter.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  static const char AWKWARD[] =
      "\xEF\xBB\xBF[Sweep]\r\nproblems = 'input', final\r\n"
      "  generated:orbit, cameras=4, points=9 ; two\r\n"
      "constant = focal,poses points\nnormalize = true\n[mine]\nsolver = command\n"
      "command = ./x {input} {log} --o=\"{output}\" {{ {mode} {options}\npeer.mode = a 'b''c'\n";
  save_bytes("corpus/awkward", AWKWARD, sizeof AWKWARD - 1);
  for (const ShippedPlan *plan = SHIPPED_PLANS; plan->name; plan++) {
    char *path = text_format("corpus/%s", plan->name);
    save_bytes(path, plan->text, strlen(plan->text));
    free(path);
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  save_bytes("input", data, size);
  Plan plan;
  sheaf_error error;
  if (!plan_load(&(PlanRequest){.name = "input"}, &plan, &error)) {
    require(text_starts_with(error.message, "input:"), "a refusal names the plan");
    return 0;
  }
  require(plan_cell_count(&plan) >= 1 && plan_cell_count(&plan) <= MAX_CELLS, "a plan has cells");
  for (size_t i = 0; i < plan.configuration_count; i++) {
    const PlanConfiguration *configuration = &plan.configurations[i];
    json_t *label = json_string(configuration->label);
    require(label, "a label is UTF-8");
    json_decref(label);
    if (configuration->solver == SOLVER_SHEAF) continue;
    TextList command = adapter_command(configuration, NULL, 1);
    text_list_free(&command);
  }
  plan_free(&plan);
  return 0;
}
