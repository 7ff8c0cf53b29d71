"""`probes`, `compare` and `diff`: whether a converted or changed model still agrees."""

import csv
import io
from collections.abc import Hashable, Sequence
from typing import Any

import click

from functree import oracle, predict
from functree.cli.models import model_in
from functree.cli.options import file_options, grouped, json_option, opened, output_option
from functree.cli.oracle import conclude
from functree.cli.scripts import csv_text, deliver, json_text, require_apart
from functree.cli.terminal import say
from functree.data.column import Column
from functree.explaining.wording import counted, shown
from functree.files.read import read
from functree.oracle.deployed.comparing import judged
from functree.oracle.deployed.probing import aimed_probes
from functree.oracle.deployed.regions import Probe, Space
from functree.values.errors import DataError
from functree.values.forest import Model
