# Provides a Trilinos source tree: the one named by IDEM_TRILINOS_SOURCE, else the distribution's.

set(IDEM_TRILINOS_SOURCE "" CACHE PATH "Trilinos source tree from which missing dependencies are built")

# Runs a command quietly, and shows its output only if it fails.
function(idem_run_or_fail what)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE code OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT code EQUAL 0)
    message(FATAL_ERROR "${log}\nIdem could not ${what}; the output is above.")
  endif()
endfunction()

# Copies the machine's apt sources into `folder` as source-package entries. Mirrors and keys carry over.
function(idem_write_apt_sources folder)
  file(GLOB lists /etc/apt/sources.list /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources)
  foreach(list IN LISTS lists)
    file(READ "${list}" text)
    string(REGEX REPLACE "\n[ \t]*deb-src[ \t][^\n]*" "" text "\n${text}")
    string(REGEX REPLACE "\n[ \t]*deb[ \t]" "\ndeb-src " text "${text}")
    string(REGEX REPLACE "\nTypes:[^\n]*" "\nTypes: deb-src" text "${text}")
    get_filename_component(name "${list}" NAME)
    file(WRITE "${folder}/${name}" "${text}")
  endforeach()
endfunction()

# apt works on private lists and a private cache, so it needs no root and its configuration stays as it is.
function(idem_download_trilinos destination)
  find_program(IDEM_APT_GET apt-get)
  if(NOT IDEM_APT_GET)
    message(FATAL_ERROR "A dependency is missing and there is no apt to fetch its source. Add Kokkos, Kokkos Kernels "
                        "and Teuchos to CMAKE_PREFIX_PATH, or set IDEM_TRILINOS_SOURCE to a Trilinos source tree.")
  endif()
  message(STATUS "Downloading the distribution's trilinos source package")
  set(apt "${destination}-apt")
  file(REMOVE_RECURSE "${apt}")
  file(MAKE_DIRECTORY "${apt}/lists/partial" "${apt}/tree")
  idem_write_apt_sources("${apt}/sources")
  set(apt_get ${CMAKE_COMMAND} -E chdir "${apt}" "${IDEM_APT_GET}" -o Dir::Etc::SourceList=/dev/null
      -o "Dir::Etc::SourceParts=${apt}/sources" -o "Dir::State::Lists=${apt}/lists" -o "Dir::Cache=${apt}")
  # Third-party repositories often have no source index, so only the download itself has to succeed.
  execute_process(COMMAND ${apt_get} update OUTPUT_QUIET ERROR_QUIET)
  idem_run_or_fail("download the trilinos source package (set IDEM_TRILINOS_SOURCE to use a tree of your own)"
                   ${apt_get} source --download-only trilinos)
  file(GLOB archive "${apt}/trilinos_*.orig.tar.*z*")
  idem_run_or_fail("unpack ${archive}" tar -xf "${archive}" -C "${apt}/tree" --strip-components=1)
  file(RENAME "${apt}/tree" "${destination}")
  file(REMOVE_RECURSE "${apt}")
endfunction()

function(idem_trilinos_source result download_folder)
  if(IDEM_TRILINOS_SOURCE)
    if(NOT EXISTS "${IDEM_TRILINOS_SOURCE}/packages/teuchos")
      message(FATAL_ERROR "IDEM_TRILINOS_SOURCE=${IDEM_TRILINOS_SOURCE} has no packages/teuchos folder.")
    endif()
    set(${result} "${IDEM_TRILINOS_SOURCE}" PARENT_SCOPE)
    return()
  endif()
  if(NOT EXISTS "${download_folder}")
    idem_download_trilinos("${download_folder}")
  endif()
  set(${result} "${download_folder}" PARENT_SCOPE)
endfunction()
