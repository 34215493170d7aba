"""`selu-bridge schema`, which prints the JSON Schema of a manifest."""

import json

import jsonschema_rs
import yaml

from support import ROOT


def test_the_schema_takes_the_examples_and_finds_slips(cli_main):
    validator = jsonschema_rs.validator_for(json.loads(cli_main("schema").stdout))
    for file in ROOT.glob("capabilities/*/manifest.yaml"):
        manifest = yaml.safe_load(file.read_text())
        validator.validate(manifest)

    assert validator.is_valid(manifest | {"x-mine": 1})
    for slip in ({"netwrok": {}}, {"class": "service"}, {"tools": [{"name": "bare"}]}):
        assert not validator.is_valid(manifest | slip)
