import pytest

from scripts.harness.sass_check import compare


def differences(ours, theirs):
    listing = f".L0:\n  [B------:R-:W-:-:S01] {ours} ; // line 3\n  [B------:R-:W-:-:S05] EXIT ;\n"
    disassembly = f".L_x_7:\n /*0000*/ {theirs} ;\n.L_x_8:\n /*0010*/ EXIT ;\n /*0020*/ NOP;\n"
    return compare(listing, disassembly)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("LDG.E R0, [R2.64+0x4]", "LDG.E R0, desc[UR4][R2.64+0x4]"),
        ("MOV R0, -0x1", "MOV R0, 0xffffffff"),
        ("FMUL R0, R1, 0.1", "FMUL R0, R1, 0.10000000149011611938"),
        ("FMUL R0, R1, 0x7f800000", "FMUL R0, R1, +INF"),
        ("@P0 BRA .L0", "@P0 BRA `(.L_x_7)"),
    ],
)
def test_spellings_with_one_meaning_agree(ours, theirs):
    assert differences(ours, theirs) == []


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("LDG.E R0, [R2.64]", "LDG.E R0, desc[UR6][R2.64]"),
        ("FADD R0, R1, -R2", "FADD R0, R1, R2"),
        ("FMUL R0, R1, 0.1", "FMUL R0, R1, 0.10000001"),
        ("@P0 BRA .L0", "@P0 BRA `(.L_x_8)"),
    ],
)
def test_other_differences_are_reported(ours, theirs):
    assert len(differences(ours, theirs)) == 1


def test_a_short_disassembly_is_reported():
    assert compare("  [B------:R-:W-:-:S05] EXIT ;\n", "") != []
