# Runs pytest on FILE, with the Python that the environment's TAPEWALK_PYTHON names, or python3.
set(python "$ENV{TAPEWALK_PYTHON}")
if(python STREQUAL "")
    set(python python3)
endif()

execute_process(COMMAND ${python} -c
    "from importlib.util import find_spec; assert all(map(find_spec, ['torch', 'jax', 'pytest']))"
    RESULT_VARIABLE failure ERROR_QUIET)
if(NOT failure EQUAL 0)
    message("Skipped: ${python} is not a Python with PyTorch, JAX and pytest. Name one in "
            "TAPEWALK_PYTHON, or install micromamba and run installer/bootstrap test.")
    return()
endif()
execute_process(COMMAND ${python} -B -m pytest -q -p no:cacheprovider ${FILE}
                COMMAND_ERROR_IS_FATAL ANY)
