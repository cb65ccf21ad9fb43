#pragma once
inline int InAHeader() { return 0; }
