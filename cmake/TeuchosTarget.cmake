# Teuchos 13 exports no target that carries its include folder.
if(NOT TARGET idem::teuchos)
  add_library(idem::teuchos INTERFACE IMPORTED)
  set_target_properties(idem::teuchos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${TeuchosParameterList_INCLUDE_DIRS}"
                                                 INTERFACE_LINK_LIBRARIES "${TeuchosParameterList_LIBRARIES}")
endif()
