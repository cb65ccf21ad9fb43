"""The fuzzer must notice each kind of failure, and must not blame Weft for its own."""

from pathlib import Path

import pytest

from scripts.fuzz.campaign import describe, family_of, kernel_of, run_campaign
from scripts.fuzz.choices import Choices, Part
from scripts.fuzz.families import FAMILIES, write_kernel
from scripts.fuzz.runner import CHECKED_ORACLE, ORACLE, Runner
from scripts.fuzz.shrink import shrink
from scripts.harness.process import StepError

BUILD = Path(__file__).resolve().parents[2] / "build"


@pytest.fixture(scope="module")
def runner():
    work = BUILD / "fuzz"
    work.mkdir(exist_ok=True)
    return Runner(BUILD, work, timeout_seconds=120)


def kernel(body):
    return f"""
__global__ void kernel@(int *out) {{ int t = threadIdx.x; {body} }}
CASE(@) {{
  auto *out = (int *)allocate(64, 4, 0, 7, 7);
  LAUNCH(kernel@, dim3(1), dim3(64), 0, out);
}}
"""


def on_weft(text):
    return f"\n#ifdef __WEFT__\n{text}\n#endif\n"


def test_a_record_replays_to_the_same_kernel():
    for seed in range(200):
        choices = Choices(seed)
        text = write_kernel(family_of(seed), choices)
        assert text == kernel_of(seed) == write_kernel(family_of(seed), Choices(choices.record))


def test_the_oracle_exchanges_as_cuda_does(runner):
    body = """__shared__ int cells[64];
    cells[t] = __shfl_down_sync(~0u, t, 2, 8);
    if (t == 63) return;
    int odd = __syncthreads_count(t % 2);
    out[t] = cells[63 - t] * 100 + odd;"""
    with runner.program({0: kernel(body)}) as program:
        [(_, outcome)] = program.run(ORACLE, [0], shows_values=True)
    values = [int(word, 16) for word in outcome.buffers[0].split(",")[:-1]]
    sources = [t if t % 8 >= 6 else t + 2 for t in range(63, 0, -1)]
    assert values == [source * 100 + 31 for source in sources] + [7]


def test_kernels_with_no_defined_result_are_exposed(runner):
    bodies = {
        "signed integer overflow": "out[t] += 0x7fffffff;",
        "wrong": "out[0] = t;",
        "64 of 64 wrong": "out[t] = out[t - 64];",
        "for ever": "if (t % 2) __syncthreads(); else __syncwarp();",
    }
    with runner.program(dict(enumerate(map(kernel, bodies.values())))) as program:
        for number, symptom in enumerate(bodies):
            assert symptom in describe(program, number, CHECKED_ORACLE)


def test_each_failure_is_blamed_on_its_own_kernel(runner):
    bodies = [on_weft("out[5] = 8;"), on_weft("__trap();"), on_weft("out[64] = 1;"), "out[t] = t;"]
    with runner.program(dict(enumerate(map(kernel, bodies)))) as program:
        outcomes = dict(program.run("cpu", range(4)))
        expected = dict(program.run(ORACLE, range(4)))
        assert [outcomes[each] == expected[each] for each in range(4)] == [False] * 3 + [True]
        assert "exited with 1" in outcomes[1].error
        assert describe(program, 0, "cpu") == "buffer 0, 1 of 64 wrong: [5] is 8, not 7"
        assert "guards are overwritten" in describe(program, 2, "cpu")


def test_a_kernel_that_does_not_build_spares_the_others(runner):
    with runner.program({3: kernel("out[t] = missing;"), 4: kernel("")}) as program:
        outcomes = dict(program.run(ORACLE, [3, 4]))
    assert "missing" in outcomes[3].error
    assert outcomes[4].buffers


def test_a_lone_kernel_that_the_oracle_cannot_build_is_reported(tmp_path, monkeypatch, capsys):
    def refuse(*_):
        raise StepError("no such type")

    monkeypatch.setattr(Runner, "build", refuse)
    assert run_campaign(Runner(BUILD, tmp_path, timeout_seconds=1), [[5]], ["cpu"], jobs=1) == 1
    assert "[oracle]: no such type" in capsys.readouterr().out


def test_a_hang_is_a_failure(runner):
    impatient = Runner(BUILD, runner.work, timeout_seconds=1)
    with impatient.program({0: kernel("while (*(volatile int *)out) {}")}) as program:
        [(_, outcome)] = program.run(ORACLE, [0])
    assert "Alarm" in outcome.error


def test_shrinking_keeps_the_failure_and_little_else():
    def write(choices):
        return write_kernel("program", choices)

    def fails(text):
        return "switch" in text and "while" in text

    choices = Choices(next(seed for seed in range(100) if fails(write(Choices(seed)))))
    original = write(choices)
    shrunk = shrink(choices.record, write, lambda texts: list(map(fails, texts)), max_tries=200)
    assert fails(shrunk)
    assert len(shrunk) < len(original) / 2


def test_the_simplest_kernel_of_each_family_is_defined(runner):
    kernels = {n: write_kernel(name, Choices(Part(""))) for n, name in enumerate(FAMILIES)}
    with runner.program(kernels) as program:
        expected = dict(program.run(ORACLE, list(kernels)))
        assert all(outcome.buffers for outcome in expected.values())
        assert dict(program.run(CHECKED_ORACLE, list(kernels))) == expected


def test_a_campaign_that_checks_nothing_fails(runner):
    assert run_campaign(runner, [], ["cpu"], jobs=1) == 1
