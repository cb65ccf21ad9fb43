# CUB, Thrust and libcu++: NVIDIA's headers, from their package on PyPI.

set(requirements ${PROJECT_SOURCE_DIR}/scripts/requirements/cccl.txt)
set(download ${PROJECT_BINARY_DIR}/cccl)
set(cccl ${PROJECT_BINARY_DIR}/include/cccl)

add_custom_command(OUTPUT ${download}/copied
  COMMAND python3 -m venv --clear ${download}
  COMMAND ${download}/bin/pip install --quiet --disable-pip-version-check --no-compile
          --target ${download}/package --requirement ${requirements}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${cccl}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${download}/package/nvidia/cuda_cccl/include ${cccl}
  COMMAND ${CMAKE_COMMAND} -E touch ${download}/copied
  DEPENDS ${requirements} COMMENT "Installing CUB, Thrust and libcu++" VERBATIM)
add_custom_target(WeftCccl ALL DEPENDS ${download}/copied)
install(DIRECTORY ${cccl} DESTINATION include PATTERN "*.py" EXCLUDE)
