// ID3 for categorical features: for each table on standard input, its tree on standard output.

function groups(rows, column) {
  const byValue = new Map();
  for (const row of rows) byValue.set(row.at(column), [...(byValue.get(row.at(column)) ?? []), row]);
  return [...byValue];
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const bits = (rows) => sum(groups(rows, -1).map(([, g]) => g.length * Math.log2(rows.length / g.length)));
const remainder = (rows, column) => sum(groups(rows, column).map(([, g]) => bits(g)));

function grow(rows, names) {
  const classes = groups(rows, -1).sort(([, a], [, b]) => b.length - a.length);
  const columns = [...names.keys()].filter((column) => groups(rows, column).length > 1);
  if (classes.length === 1 || columns.length === 0) return classes[0][0];
  const [best] = columns.sort((a, b) => remainder(rows, a) - remainder(rows, b));
  return { [names[best]]: Object.fromEntries(groups(rows, best).map(([value, g]) => [value, grow(g, names)])) };
}

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { names, rows } = JSON.parse(line);
  console.log(JSON.stringify(grow(rows, names)));
});
