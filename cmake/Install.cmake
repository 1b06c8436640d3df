# The package for find_package(idem). Dependencies that were built here are installed inside it.

include(CMakePackageConfigHelpers)

set(idem_config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/idem")
set(idem_bundle_dir "${CMAKE_INSTALL_LIBDIR}/idem")

install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/idem" TYPE INCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" TYPE DOC)
install(EXPORT idem NAMESPACE idem:: FILE idemTargets.cmake DESTINATION "${idem_config_dir}")
foreach(package IN LISTS idem_bundled_packages)
  install(DIRECTORY "${idem_dependency_prefix}/${package}" DESTINATION "${idem_bundle_dir}" USE_SOURCE_PERMISSIONS)
endforeach()

configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/idemConfig.cmake.in" "${PROJECT_BINARY_DIR}/package/idemConfig.cmake"
                              INSTALL_DESTINATION "${idem_config_dir}" PATH_VARS idem_bundle_dir)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/idemConfigVersion.cmake" COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/idemConfig.cmake" "${PROJECT_BINARY_DIR}/package/idemConfigVersion.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/TeuchosTarget.cmake" DESTINATION "${idem_config_dir}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_PACKAGE_VENDOR Idem)
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  include(CPack)
endif()
