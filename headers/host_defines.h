/*===- host_defines.h - The qualifiers -------------------------------------===*/
#include "weft/qualifiers.h"
