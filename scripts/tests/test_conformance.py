import pytest

CPU = ("conformance", "--config=cpu")


def test_programs_come_from_all_three_folders_but_not_from_peers_or_inputs(checkout):
    checkout.script("conformance/basic/a.cu", "echo ok")
    checkout.script("test/programs/warp/b.cu", "echo hello; echo ok; echo log >&2")
    checkout.script("benchmarks/ml/c.cu", """[ "$1" = test ] && echo '{"ms": 1}'""")
    checkout.script("benchmarks/peers/cublas/ml/c.cu", "exit 1")
    checkout.script("test/programs/warp/Inputs/d.cu", "exit 1")
    assert checkout.run("conformance") == (0, ["9 passed, 0 failed"])


def test_a_sample_thins_out_only_the_programs_that_it_names(checkout):
    for number in range(8):
        checkout.script(f"conformance/many/{number}.cu", "echo ok")
    checkout.script("conformance/few/a.cu", "echo ok")
    checkout.script("conformance/few/b.cu", "echo ok")
    assert checkout.run(*CPU, "--sample=many/") == (0, ["3 passed, 0 failed"])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("echo ok; exit 3", "[cpu]: a exited with 3"),
        ("echo not ok", "[cpu]: did not print 'ok'"),
        ("true", "[cpu]: did not print 'ok'"),
        ("kill -TERM $$", "[cpu]: a died: Terminated"),
        ("SYNTAX_ERROR", "[build]: weftcc exited with 1"),
        (r"printf '\377'; exit 1", "[cpu]: a exited with 1"),
    ],
)
def test_each_way_of_failing_is_named(checkout, body, message):
    checkout.script("conformance/a.cu", body)
    status, lines = checkout.run(*CPU)
    assert (status, lines[0], lines[-1]) == (
        1,
        f"FAILED conformance/a {message}",
        "0 passed, 1 failed",
    )


def test_a_hung_program_is_stopped(checkout):
    checkout.script("conformance/a.cu", "sleep 1000")
    status, lines = checkout.run(*CPU, "--timeout=0.1")
    assert (status, lines[0]) == (1, "FAILED conformance/a [cpu]: a timed out after 0.1 s")


def test_long_output_is_cut(checkout):
    checkout.script("conformance/a.cu", "seq 1000; exit 1")
    _, lines = checkout.run(*CPU)
    assert lines[-2:] == ["    11", "0 passed, 1 failed"]


def test_configurations_override_the_users_variables(checkout, monkeypatch):
    monkeypatch.setenv("WEFT_OPT", "7")
    checkout.script("conformance/a.cu", 'echo "$WEFT_BACKEND,$WEFT_OPT,$WEFT_CHECK"')
    _, lines = checkout.run("conformance", "--config=cpu,cpu-plain,cpu-check,triton,triton-plain")
    seen = [line.strip() for line in lines[1::2]]
    assert seen == ["cpu,,", "cpu,0,", "cpu,,1", "triton,,", "triton,0,"]


def test_the_users_flags_for_nvcc_do_not_reach_a_build_that_is_kept(checkout, monkeypatch):
    monkeypatch.setenv("NVCC_APPEND_FLAGS", "--sanitize")
    checkout.script("build/bin/weftcc", '[ -z "$NVCC_APPEND_FLAGS" ] && cp "$1" "$3"')
    checkout.script("conformance/a.cu", "echo ok")
    assert checkout.run(*CPU) == (0, ["1 passed, 0 failed"])


def test_the_toolkit_serves_the_peer_and_is_hidden_from_weft(checkout):
    checkout.compiler("toolkit/nvcc")
    checkout.script("conformance/a.cu", 'echo "$PATH" | grep -q toolkit || echo ok')
    assert checkout.run("conformance", "--config=cpu,nvcc") == (0, ["2 passed, 0 failed"])
    assert (checkout.root / "toolkit/builds.log").exists()


@pytest.mark.parametrize(
    "changed", ["conformance/a.cu", "conformance/check.h", "build/bin/weft", "build/include/x.h"]
)
def test_a_program_is_rebuilt_only_when_an_input_changes(checkout, changed):
    checkout.script("conformance/a.cu", "echo ok")
    checkout.run(*CPU)
    checkout.script("conformance/unrelated.cu", "echo ok")
    checkout.run(*CPU, "conformance/a")
    assert checkout.builds() == 1
    checkout.script(changed, "echo ok # changed")
    checkout.run(*CPU, "conformance/a")
    assert checkout.builds() == 2


def test_a_failed_build_does_not_run_the_previous_executable(checkout):
    checkout.script("conformance/a.cu", "echo ok")
    checkout.run(*CPU)
    checkout.script("conformance/a.cu", "SYNTAX_ERROR")
    assert [checkout.run(*CPU)[0] for _ in range(2)] == [1, 1]


def test_an_unsupported_program_is_skipped_until_it_passes(checkout):
    checkout.script("conformance/a.cu", "SYNTAX_ERROR")
    checkout.script("conformance/b.cu", "echo ok")
    checkout.write("test/unsupported.txt", "conformance/a: needs textures\n")
    assert checkout.run(*CPU) == (
        0,
        ["SKIPPED conformance/a [build]: needs textures", "1 passed, 0 failed, 1 skipped"],
    )
    checkout.script("conformance/a.cu", "echo ok")
    status, lines = checkout.run(*CPU)
    assert status == 1
    assert lines[0] == "FAILED conformance/a [cpu]: passes, but test/unsupported.txt lists it"


@pytest.mark.parametrize("line", ["conformance/gone: a reason", "conformance/a"])
def test_the_unsupported_list_needs_real_programs_and_reasons(checkout, line):
    checkout.script("conformance/a.cu", "echo ok")
    checkout.write("test/unsupported.txt", line)
    assert checkout.run(*CPU) == (2, ["error: test/unsupported.txt:1: expected 'PROGRAM: REASON'"])


def test_a_refusal_is_excused_except_in_the_benchmarks_that_must_be_portable(checkout):
    for name in ["conformance/a", "benchmarks/ml/b"]:
        checkout.script(f"{name}.cu", "echo 'not supported by the portable target' >&2; exit 1")
    status, lines = checkout.run("conformance", "--config=cpu-portable")
    assert (status, lines[-1]) == (1, "0 passed, 1 failed, 1 skipped")
    assert lines[0].startswith("SKIPPED conformance/a [cpu-portable]: not supported")


def test_a_filter_must_match(checkout):
    checkout.script("conformance/a.cu", "echo ok")
    assert checkout.run(*CPU, "typo") == (2, ["error: no program's name contains 'typo'"])


def test_running_nothing_is_a_failure(checkout):
    assert checkout.run(*CPU) == (1, ["0 passed, 0 failed"])


def test_one_cross_build_runs_under_the_emulator_at_each_vector_length(checkout):
    checkout.script("conformance/a.cu", "echo ok")
    checkout.script("toolkit/qemu-riscv64", 'case "$4" in *vlen=256,*) exit 3;; esac; exec "$5"')
    status, lines = checkout.run("conformance", "--config=riscv64-128,riscv64-256,riscv64-1024")
    assert (status, checkout.builds()) == (1, 1)
    assert lines[0] == "FAILED conformance/a [riscv64-256]: qemu-riscv64 exited with 3"
    assert lines[-1] == "2 passed, 1 failed"
