# What `cmake --install` puts in place. Nothing installed names the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)

install(TARGETS ${morse_libraries} EXPORT morse)
if(TARGET morse_scipy)
    install(TARGETS morse_scipy)
endif()

# In a folder of their own, these do not hide another BLAS's cblas.h or lapacke.h.
set(header_dir "${CMAKE_INSTALL_INCLUDEDIR}/morse")
set(lapacke_headers lapack.h lapacke.h lapacke_config.h lapacke_mangling.h lapacke_utils.h)
list(TRANSFORM lapacke_headers PREPEND "${morse_lapacke_include_dir}/")
install(DIRECTORY include/ DESTINATION "${header_dir}" FILES_MATCHING PATTERN "*.h")
install(FILES ${lapacke_headers} ${morse_modules} ${morse_module_sources} ${morse_suffixed_headers}
    DESTINATION "${header_dir}")
install(FILES LICENSE NOTICE TYPE DOC)

set(python_dir "${CMAKE_INSTALL_DATADIR}/morse/python")
install(FILES packaging/morse_threadpoolctl.py DESTINATION "${python_dir}")

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/morse")
install(EXPORT morse NAMESPACE morse:: FILE morse-config.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(morse-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/morse-config-version.cmake" DESTINATION "${package_dir}")

# Installs <folder>/pkgconfig/<name>.pc, which describes libmorse, or libmorse64 if the name ends in 64.
function(morse_install_pc name folder)
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE full_folder)
    file(RELATIVE_PATH pc_to_prefix "${full_folder}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
    string(REGEX REPLACE "/$" "" pc_to_prefix "${pc_to_prefix}")
    file(RELATIVE_PATH pc_libdir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    string(REGEX MATCH "64$" pc_width "${name}")
    if(pc_width)
        string(JOIN " -D" pc_definitions "" ${morse_int64_definitions})
    else()
        list(TRANSFORM morse_static_libraries PREPEND -l OUTPUT_VARIABLE pc_private_libraries)
        string(JOIN " " pc_private_libraries ${pc_private_libraries} ${morse_static_options})
    endif()
    configure_file(pkgconfig/morse.pc.in pkgconfig/${name}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc" DESTINATION "${folder}/pkgconfig")
endfunction()

foreach(width IN ITEMS "" ${morse_width64})
    morse_install_pc(morse${width} "${CMAKE_INSTALL_LIBDIR}")
endforeach()

# In a folder of their own, these hide the system's only from those who ask.
set(stand_in_dir "${CMAKE_INSTALL_LIBDIR}/morse")
foreach(name IN LISTS morse_stand_ins)
    install(TARGETS morse_${name} DESTINATION "${stand_in_dir}")
    install(FILES "${morse_stand_in_dir}/lib${name}.so" DESTINATION "${stand_in_dir}")
    morse_install_pc(${name} "${stand_in_dir}")
endforeach()
