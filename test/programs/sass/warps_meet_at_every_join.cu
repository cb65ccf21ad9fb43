// Lanes that part at a branch vote together after it, even where others have jumped past that place
// by `break`, `continue` or `return`. One pointer also reaches each of the three memory spaces.
#include "../../../conformance/check.h"

constexpr int rounds = 6;

enum Fate { Stays, Detours, Continues, Breaks, Returns };

__global__ void vote(const int *fates, unsigned *votes, int *detours) {
  __shared__ int shared[32];
  int lane = threadIdx.x, local[rounds] = {};
  shared[lane] = 0;
  unsigned staying = ~0u;
  for (int round = 0; round < rounds; ++round) {
    int fate = fates[round * 32 + lane];
    unsigned voters = __ballot_sync(staying, fate <= Detours);
    staying = __ballot_sync(staying, fate <= Continues);
    if (fate != Stays) {
      if (fate == Returns)
        return;
      if (fate == Breaks)
        break;
      int *counter = lane % 3 == 0 ? &shared[lane] : lane % 3 == 1 ? &local[round] : &detours[lane];
      for (int step = 0; step <= lane; ++step)
        *counter += fates[step] + 1;
      if (fate == Continues)
        continue;
    }
    votes[round * 32 + lane] = __ballot_sync(voters, true);
  }
  for (int round = 0; round < rounds; ++round)
    detours[lane] += local[round];
  detours[lane] += shared[lane];
}

// A pointer that is either shared or null stays so through memory.
__global__ void keepNull(int *volatile *slots, int *found) {
  __shared__ int first[32];
  int lane = threadIdx.x, *maybe = lane % 2 == 0 ? &first[lane] : nullptr;
  if (maybe)
    *maybe = lane + 1;
  slots[lane] = maybe;
  int *back = slots[lane];
  found[lane] = back ? *back : -1;
}

int main() {
  constexpr Fate odds[] = {Stays,   Stays,   Stays,     Stays,     Stays,  Detours,
                           Detours, Detours, Continues, Continues, Breaks, Returns};
  std::vector<int> fates, wantDetours(32);
  for (int choice : randomInts(rounds * 32, 12))
    fates.push_back(odds[choice]);

  std::vector<unsigned> wantVotes(rounds * 32);
  unsigned staying = ~0u;
  for (int round = 0; round < rounds; ++round) {
    unsigned voters = 0;
    for (int lane = 0; lane < 32; ++lane) {
      int fate = fates[round * 32 + lane];
      if (!(staying >> lane & 1))
        continue;
      voters |= unsigned(fate <= Detours) << lane;
      staying &= ~(unsigned(fate >= Breaks) << lane);
      for (int step = 0; step <= lane && (fate == Detours || fate == Continues); ++step)
        wantDetours[lane] += fates[step] + 1;
      if (fate == Returns && lane % 3 != 2)
        wantDetours[lane] = 0;
    }
    for (int lane = 0; lane < 32; ++lane)
      wantVotes[round * 32 + lane] = voters >> lane & 1 ? voters : 0;
  }

  DeviceArray<int> deviceFates(fates), detours(32);
  DeviceArray<unsigned> votes(rounds * 32);
  vote<<<1, 32>>>(deviceFates.get(), votes.get(), detours.get());
  expectEqual("votes", votes.read(), wantVotes);
  expectEqual("detours", detours.read(), wantDetours);

  DeviceArray<int *> slots(32);
  DeviceArray<int> found(32);
  std::vector<int> wantFound;
  for (int lane = 0; lane < 32; ++lane)
    wantFound.push_back(lane % 2 == 0 ? lane + 1 : -1);
  keepNull<<<1, 32>>>(slots.get(), found.get());
  expectEqual("found", found.read(), wantFound);
  return pass();
}
