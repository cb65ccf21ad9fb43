// A header of NVIDIA's that Weft lacks is missing, even on a machine that has a toolkit.
// RUN: not weft compile %s 2>&1 | FileCheck %s
// CHECK: no-toolkit.cu:[[@LINE+1]]:10: fatal error: 'crt/host_config.h' file not found
#include <crt/host_config.h>
