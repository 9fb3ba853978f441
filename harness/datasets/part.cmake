sheaf_embed(CATALOG_TABLE ${PROJECT_SOURCE_DIR}/datasets/catalog.tsv)
sheaf_embed(BEST_COSTS_TABLE ${PROJECT_SOURCE_DIR}/datasets/best-costs.tsv)

# Best known costs are keyed by the bits of generated problems, so a * b + c must round twice.
target_compile_options(sheaf_harness PRIVATE -ffp-contract=off)
