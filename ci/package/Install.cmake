include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# clgate finds clgate-suites and its layer by their paths from itself, so an installed tree can be moved.
install(TARGETS clgate EXPORT clgate)
install(TARGETS clgate-suites)
install(TARGETS clgate-layer DESTINATION lib/clgate)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(PROGRAMS ci/bisect.sh ci/job.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/clgate/ci)
install(PROGRAMS ci/slurm/submit.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/clgate/ci/slurm)
install(PROGRAMS ci/health/slurm.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/clgate/ci/health)
install(FILES ci/health/clgate.nhc ci/health/node-problem-detector.json
        DESTINATION ${CMAKE_INSTALL_DATADIR}/clgate/ci/health)
install(FILES ci/package/clgate.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME clgate)

# Once installed, the changelog lies beside the pages that it links to.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS CHANGELOG.md)
file(READ CHANGELOG.md changelog)
string(REPLACE "](docs/" "](" changelog "${changelog}")
file(WRITE ${PROJECT_BINARY_DIR}/CHANGELOG.md "${changelog}")
install(FILES ${PROJECT_BINARY_DIR}/CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(man_page ${PROJECT_BINARY_DIR}/clgate.1)
install(CODE "execute_process(COMMAND [[${CMAKE_CURRENT_LIST_DIR}/man-page.sh]] [[$<TARGET_FILE:clgate>]]
                              OUTPUT_FILE [[${man_page}]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(config_folder ${CMAKE_INSTALL_DATADIR}/cmake/clgate)
write_basic_package_version_file(clgateConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(EXPORT clgate NAMESPACE clgate:: FILE clgateTargets.cmake DESTINATION ${config_folder})
install(FILES ci/package/clgateConfig.cmake ci/ctest/AddTests.cmake ci/ctest/Discover.cmake ci/ctest/RunSuite.cmake
              ${PROJECT_BINARY_DIR}/clgateConfigVersion.cmake DESTINATION ${config_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The clgate developers")
set(CPACK_PACKAGE_DESCRIPTION "Checks allocation, visibility and transfer rates against the OpenCL specification,
physical limits and a recorded baseline, and writes JUnit and HTML reports.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
include(CPack)
