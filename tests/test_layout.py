"""The import rules of docs/development.md."""

import ast
import sys
from collections import Counter
from graphlib import TopologicalSorter

from running import ROOT

SOURCE = ROOT / "algorithms"
MODULES = {".".join(path.relative_to(SOURCE).with_suffix("").parts): path for path in SOURCE.rglob("*.py")}
# What each part of core may import, besides itself, the standard library and the modules directly in core.
ALLOWED = {
    "core.metrics": {"numpy"},
    "core.geodata": {"numpy", "osgeo", "core.metrics"},
    "core.report": {"numpy", "jinja2", "markupsafe", "core.metrics"},
    "core.bridge": {"numpy", "qgis", "core.metrics", "core.geodata", "core.report"},
}


def imports(module):
    """The modules that one imports: the plugin's own from `algorithms` on, and of others the top package."""
    tree, package = ast.parse(MODULES[module].read_text(encoding="utf-8")), module.split(".")[:-1]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]
        elif isinstance(node, ast.ImportFrom):
            base = ".".join([*package[: len(package) + 1 - node.level], *filter(None, [node.module])])
            yield from (f"{base}.{a.name}" if f"{base}.{a.name}" in MODULES else base for a in node.names)


def part(module):
    """A feature, a library, a part of core, or "core" for the modules directly in it."""
    two = ".".join(module.split(".")[:2])
    return two if two in ALLOWED else module.split(".")[0]


def parts_imported(module):
    return {part(name) for name in imports(module)} - sys.stdlib_module_names - {part(module), "core"}


def test_core_imports_run_one_way_and_never_reach_a_feature():
    core = [module for module in MODULES if module.startswith("core.")]
    wrong = {module: parts_imported(module) - ALLOWED.get(part(module), set()) for module in core}
    assert len(core) > 50 and not {module: names for module, names in wrong.items() if names}


def test_features_import_no_other_feature_and_qgis_only_in_two_modules():
    features = {part(module) for module in MODULES} - {"core", *ALLOWED}
    for module in (module for module in MODULES if part(module) in features):
        assert not parts_imported(module) & features, module
        if not module.endswith((".algorithm", ".outputs")) and part(module) != "labelling":
            assert not parts_imported(module) & {"qgis", "core.bridge"}, module


def test_there_are_no_import_circles_even_for_types_or_inside_functions():
    graph = {module: set(imports(module)) & set(MODULES) for module in MODULES}
    graph["core.sentences"].remove("core.language")  # `str` of a message says it in English
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_no_folder_has_over_15_modules():
    assert max(Counter(path.parent for path in MODULES.values() if path.stem != "__init__").values()) <= 15
