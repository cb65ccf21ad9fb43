from types import SimpleNamespace

passes = SimpleNamespace(
    ttgpuir=SimpleNamespace(add_coalesce=print, add_remove_layout_conversions=print)
)
