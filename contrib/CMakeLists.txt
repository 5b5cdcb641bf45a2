# Units are installed but not enabled: only a site knows which host should sweep its fabric.
install(DIRECTORY systemd/ DESTINATION lib/systemd/system)
install(DIRECTORY cron grafana kubernetes prometheus slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/rdmakit USE_SOURCE_PERMISSIONS)
install(FILES ${PROJECT_SOURCE_DIR}/docs/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(CPACK_GENERATOR DEB RPM)
set(CPACK_PACKAGE_CONTACT "The rdmakit maintainers" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_VENDOR rdmakit)
set(CPACK_PACKAGE_DESCRIPTION "Says why a job died, sweeps an InfiniBand fabric and names the bad cable, keeps
jobs off a bad host, shows every RDMA counter and live rate, charges RDMA use to
containers and jobs, and probes every rail. Start with 'man rdmakit'.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/docs/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# Both formats take their dependencies from the libraries that the binaries need.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ibverbs-providers, ncurses-base")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS prometheus-node-exporter)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE Apache-2.0)
set(CPACK_RPM_PACKAGE_GROUP Applications/System)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_AUTOREQ ON)
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /usr/lib/systemd /usr/lib/systemd/system /usr/share/man /usr/share/man/man1 /usr/share/man/man5 /usr/share/man/man7 /usr/share/bash-completion
    /usr/share/bash-completion/completions /usr/share/zsh /usr/share/zsh/site-functions
    /usr/share/zsh/vendor-completions /usr/share/fish
    /usr/share/fish/vendor_completions.d)
include(CPack)
