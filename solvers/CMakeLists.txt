idem_add_library(cg cg/conjugate_gradient.cpp cg/recurrence.cpp)
target_link_libraries(idem_cg PUBLIC idem::core)

if(IDEM_ENABLE_FILES)
  target_sources(idem_params PRIVATE cg/parameters.cpp)
endif()
