sheaf_embed(CATALOG_TABLE ${PROJECT_SOURCE_DIR}/datasets/catalog.tsv)
sheaf_embed(BEST_COSTS_TABLE ${PROJECT_SOURCE_DIR}/datasets/best-costs.tsv)
