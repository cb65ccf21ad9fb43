/*===- builtin_types.h - All the types of the runtime API -----------------===*/
#pragma once

#include "driver_types.h"
#include "texture_types.h"
#include "vector_types.h"
