import json
from xml.etree import ElementTree


def add_benchmark(checkout, name, weft_ms, peer_ms):
    """Only Weft's runs have WEFT_BACKEND set."""
    checkout.script(
        f"benchmarks/{name}.cu",
        f'if [ -n "$WEFT_BACKEND" ]; then ms={weft_ms}; else ms={peer_ms}; fi\n'
        'echo "{\\"ms\\": $ms, \\"gb_per_s\\": 5}"',
    )


def test_speed_ups_are_summarised_by_group(checkout):
    checkout.compiler("toolkit/nvcc")
    add_benchmark(checkout, "naive/fast", 1, 8)
    add_benchmark(checkout, "naive/slow", 4, 2)
    add_benchmark(checkout, "ml/even", 3, 3)
    checkout.script("benchmarks/peers/cublas/naive/fast.cu", """echo '{"ms": 0.5}'""")
    status, lines = checkout.run("bench", "--size=gpu", "--peers=nvcc,cublas,openmp")
    assert status == 0
    assert "| naive/fast | 1 | 5.0 GB/s | 8 (8.00x) | 0.5 (0.50x) |" in lines
    assert "| naive/slow | 4 | 5.0 GB/s | 2 (0.50x) |  |" in lines
    assert "| naive | nvcc | 2 of 2 | 2.00x | 0.50x (naive/slow) |" in lines
    assert "| naive | cublas | 1 of 2 | 0.50x | 0.50x (naive/fast) |" in lines
    assert "| ml | nvcc | 1 of 1 | 1.00x | 1.00x (ml/even) |" in lines
    assert "| all | nvcc | 3 of 3 | 1.59x | 0.50x (naive/slow) |" in lines

    reports = checkout.root / "build/reports"
    results = json.loads((reports / "gpu.json").read_text())["benchmarks"]
    assert results["naive/slow"]["nvcc"] == {"ms": 2, "gb_per_s": 5}
    bars = ElementTree.parse(reports / "gpu.svg").findall("{*}rect[@x]")
    # The axis runs from 1/2 to 8, so each doubling is a quarter of it.
    assert [float(bar.get("width")) for bar in bars] == [0, 315, 105]


def test_a_failed_benchmark_stays_in_the_table_and_fails_the_run(checkout):
    checkout.compiler("toolkit/nvcc")
    add_benchmark(checkout, "naive/right", 1, 2)
    add_benchmark(checkout, "naive/wrong", "garbage", 2)
    status, lines = checkout.run("bench", "--size=gpu", "--peers=nvcc")
    assert status == 1
    assert "| naive/wrong | failed |  | 2 |" in lines
    assert "| naive | nvcc | 1 of 2 | 2.00x | 2.00x (naive/right) |" in lines


def test_the_cpu_size_runs_on_the_cpu_beside_the_plain_lowering(checkout):
    checkout.script(
        "benchmarks/ml/a.cu",
        '[ "$1,$WEFT_BACKEND" = cpu,cpu ] && echo "{\\"ms\\": 1$WEFT_OPT}"',
    )
    status, lines = checkout.run("bench", "--size=cpu")
    assert status == 0
    assert "| ml/a | 1 |  | 10 (10.00x) |" in lines


def test_a_script_peer_is_timed_on_the_benchmarks_that_it_lists(checkout):
    add_benchmark(checkout, "ml/listed", 2, 0)
    add_benchmark(checkout, "ml/other", 2, 0)
    checkout.write(
        "benchmarks/peers/pytorch_peer.py",
        """import sys; print('{"ms": 6}' if sys.argv[1:] == ["ml/listed"] else "ml/listed")""",
    )
    status, lines = checkout.run("bench", "--size=cpu", "--peers=pytorch")
    assert status == 0
    assert "| ml | pytorch | 1 of 2 | 3.00x | 3.00x (ml/listed) |" in lines


def test_benchmarks_run_in_the_configuration_that_is_named(checkout):
    checkout.script(
        "benchmarks/ml/a.cu",
        '[ "$WEFT_BACKEND,$WEFT_OPENCL_SVM" = opencl,0 ] && echo "{\\"ms\\": 1$WEFT_OPT}"',
    )
    status, lines = checkout.run("bench", "--size=cpu", "--config=opencl-buffers")
    assert status == 0
    assert "| ml/a | 1 |  | 10 (10.00x) |" in lines
    assert (checkout.root / "build/reports/opencl-buffers/cpu.json").exists()
