from graphlib import TopologicalSorter

import grimp


def test_no_files_of_hosting_import_each_other_in_a_circle():
    graph = grimp.build_graph("affray", cache_dir=None)
    modules = graph.find_children("affray.hosting")
    imports = {one: graph.find_modules_directly_imported_by(one) & modules for one in modules}
    order = list(TopologicalSorter(imports).static_order())  # which refuses a circle
    assert order.index("affray.hosting.core") < order.index("affray.hosting.host")
