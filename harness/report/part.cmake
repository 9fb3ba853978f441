sheaf_embed(REPORT_STYLE ${CMAKE_CURRENT_LIST_DIR}/style.css)
