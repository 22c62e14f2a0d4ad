"""Editing YAML in place."""

from woeflow.pipeline.yaml_edit import dump_document, load_document, set_values


def test_a_list_of_mappings_takes_one_line_and_keeps_its_comment():
    document = load_document("params.yaml", b"codes: []  # Codes\n")
    set_values(document, {"codes": [{"column": "x", "values": [-7]}]})
    assert dump_document(document) == b'codes: [{column: "x", values: [-7]}]  # Codes\n'
