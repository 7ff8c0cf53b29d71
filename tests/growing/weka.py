"""Running Weka, and printing trees as it does."""

import math
import os
import shutil
import subprocess
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import functree as ft

JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
AVAILABLE = JAR.exists() and shutil.which("javac") is not None

# One Java process for many tables: each input line is a file and J48's options.
_BATCH = r"""
import java.io.*;
import java.util.Arrays;
import weka.classifiers.trees.J48;
import weka.core.*;

public class Batch {
    public static void main(String[] args) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            String[] words = line.split("\t");
            Instances data = new Instances(new BufferedReader(new FileReader(words[0])));
            data.setClassIndex(data.numAttributes() - 1);
            J48 tree = new J48();
            tree.setOptions(Arrays.copyOfRange(words, 1, words.length));
            long start = System.nanoTime();
            tree.buildClassifier(data);
            System.out.println((System.nanoTime() - start) / 1e9 + "\f" + tree + "\f");
            for (int i = 0; i < Math.min(30, data.numInstances()); i++)
                for (double p : tree.distributionForInstance(data.instance(i)))
                    System.out.print(p + " ");
            System.out.print("\0");
        }
    }
}
"""


def run_weka(folder, jobs):
    """(seconds, printed lines, probabilities of the first 30 rows) for each (arff text, J48)."""
    lines = []
    for i, (text, algorithm) in enumerate(jobs):
        (folder / f"{i}.arff").write_text(text)
        pruning = ["-C", str(algorithm.confidence)] if algorithm.pruned else ["-U"]
        lines.append(
            "\t".join([str(folder / f"{i}.arff"), "-M", str(algorithm.min_leaf), *pruning])
        )
    (folder / "Batch.java").write_text(_BATCH)
    command = ["java", "-Xmx8g", "-Xss64m", "-cp", str(JAR), str(folder / "Batch.java")]
    done = subprocess.run(
        command, input="\n".join(lines), text=True, capture_output=True, check=True
    )
    parts = [answer.split("\f") for answer in done.stdout.split("\0")[:-1]]
    return [(float(s), tree_lines(tree), [*map(float, p.split())]) for s, tree, p in parts]


def arff(columns, weights=None):
    """A table whose last column is the class. Text columns declare the values that occur."""
    lines = ["@relation table"]
    for name, cells in columns.items():
        declared = sorted({cell for cell in cells if isinstance(cell, str)})
        lines.append(
            f"@attribute {name} " + (f"{{{','.join(declared)}}}" if declared else "numeric")
        )
    lines.append("@data")
    for i, row in enumerate(zip(*columns.values(), strict=True)):
        cells = ",".join("?" if cell is None else str(cell) for cell in row)
        lines.append(cells if weights is None else f"{cells},{{{weights[i]}}}")
    return "\n".join(lines) + "\n"


def tree_lines(printout):
    lines = printout.split("Number of Leaves")[0].splitlines()
    return [line for line in lines if line.strip() and not line.startswith(("J48", "---", "Id3"))]


def printed(tree, indent="|   ", counts=True):
    def ending(leaf):
        errors = leaf.weight - leaf.counts.get(leaf.label, 0)
        sizes = [leaf.weight, errors] if errors > 1e-6 else [leaf.weight]
        rounded = "/".join(str(math.floor(100 * size + 0.5) / 100) for size in sizes)
        return f": {leaf.label} ({rounded})" if counts else f": {leaf.label}"

    def node(node, below):
        split = node.split
        if isinstance(split, ft.Threshold):
            shown = Decimal(repr(split.threshold)).quantize(Decimal("1e-6"), ROUND_HALF_UP) + 0
            tests = [f"{sign} {shown.normalize():f}" for sign in ("<=", ">")]
        else:
            tests = [f"= {value}" for (value,) in split.groups]
        lines = []
        for test, child, text in zip(tests, node.children, below, strict=True):
            is_leaf = isinstance(child, ft.Leaf)
            lines.append(f"{split.feature} {test}{text[0] if is_leaf else ''}")
            lines += [] if is_leaf else [indent + line for line in text]
        return lines

    return ft.fold(tree, leaf=lambda leaf: [ending(leaf)], node=node)
