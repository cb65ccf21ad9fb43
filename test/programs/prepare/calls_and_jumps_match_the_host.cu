// Recursion, calls through pointers, irreducible jumps and copies between local arrays.
#include "same_as_host.h"

#include <cstring>

struct Recursion {
  struct State {
    uint64_t hash;
    short depth, turns[3];
  };
  // Three functions in one cycle, with a struct by value, a struct result and no result.
  BOTH static State descend(State state, uint64_t path) {
    if (state.depth == 0)
      return state;
    --state.depth;
    state.turns[path % 3] += state.depth;
    State below = descend(state, path / 3);
    if (path & 1)
      stir(below.hash, state.depth, path >> 1);
    below.hash = mix(below.hash, state.turns[path % 2]);
    return below;
  }
  BOTH static void stir(uint64_t &hash, short depth, uint64_t path) {
    for (int i = 0; i < 2; ++i)
      hash = mix(hash, weigh(depth / 2, path + i));
  }
  BOTH static double weigh(short depth, uint64_t path) {
    return descend({path, depth, {1, 2, 3}}, path).hash >> 40;
  }
  BOTH static uint64_t gcd(uint64_t a, uint64_t b) { return b ? gcd(b, a % b) : a; }
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    return mix(descend({a, short(a % 6), {}}, b).hash, gcd(a, b));
  }
};

struct Calls {
  struct Node {
    BOTH virtual uint64_t value() const = 0;
    BOTH virtual uint64_t twice() const { return mix(value(), value()); }
    BOTH uint64_t plain() const { return 17; }
  };
  struct Leaf : Node {
    BOTH explicit Leaf(uint64_t held) : held(held) {}
    BOTH uint64_t value() const override { return held; }
    uint64_t held;
  };
  struct Pair : Node {
    BOTH Pair(const Node &left, const Node &right) : left(left), right(right) {}
    BOTH uint64_t value() const override { return mix(left.value(), right.twice()); }
    const Node &left, &right;
  };
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    Leaf first(a), second(b);
    Pair inner(first, second);
    const Node *nodes[] = {&first, &inner, &second};
    Pair outer(*nodes[a % 3], *nodes[b % 3]);
    auto member = a & 4 ? &Node::twice : b & 4 ? &Node::plain : &Node::value;
    return (outer.*member)();
  }
};

struct Jumps {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    int left = b % 11;
    switch (a % 3) {
      do {
      case 0:
        a = mix(a, 1);
      case 1:
        a = mix(a, 2);
        if (a % 7 == 0)
          continue;
      case 2:
        a = mix(a, left);
      } while (--left > 0);
    }
    return a;
  }
};

struct Copies {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    unsigned char bytes[300];
    memset(bytes, int(a), sizeof bytes);
    for (int i = 0; i < 300; i += 1 + b % 5)
      bytes[i] = a >> i % 57;
    __builtin_memmove(bytes + a % 40, bytes + b % 40, a % 251);
    memcpy(bytes + 291, &b, sizeof b);
    uint64_t unaligned, hash = 0;
    memcpy(&unaligned, bytes + b % 290, sizeof unaligned);
    for (unsigned char byte : bytes)
      hash = mix(hash, byte);
    return mix(hash, unaligned);
  }
};

struct SmallArrays {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    int next[8], table[3][4] = {};
    for (int i = 0; i < 8; ++i)
      next[i] = a >> 3 * i & 7;
    next[next[b % 8]] = next[next[next[b / 8 % 8]]];
    for (unsigned i = 1; i <= b % 9; ++i)
      table[i % 3][next[i - 1] / 2] += i;
    uint64_t hash = 0;
    for (int i = 0; i < 3; ++i)
      for (int j = i; j < 4; ++j)
        hash = mix(hash, table[i][j]);
    return hash;
  }
};

int main() {
  CUDA(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  expectSameAsHost<Recursion>("recursion");
  expectSameAsHost<Calls>("calls");
  expectSameAsHost<Jumps>("jumps");
  expectSameAsHost<Copies>("copies");
  expectSameAsHost<SmallArrays>("small arrays");
  return pass();
}
