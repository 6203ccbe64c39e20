// All of a pool's tests at once, which is the main thing to see where few units respond.

const evidenceScale = { start: -5, step: 0.5 }; // as the counts were binned

function evidenceCard(pool) {
  const tests = sum(pool.evidence, (n) => n), oneRecording = pool.recordings === 1;
  const who = (miss) => (oneRecording ? `unit ${miss.unit}` : unitName(miss));
  return tests > 0 && card(`Evidence in all ${count(tests, "test")}`,
    html("div", { class: "columns" },
      evidencePlot(pool, tests),
      pool.closest.length > 0 && html("div", {},
        aside(`The tests that came closest to a call, which takes p < ${plain(data.alpha)}. Among so many, low p-values also arise by chance.`),
        table("closest", pool.closest, [["Unit", who], ...responseColumns(pool)]))),
    pool.closest[0]?.rates && nearMissPlot(pool, who));
}

function nearMissPlot(pool, who) {
  const step = (plotWidth - 24) / 6, width = step - 44;
  const panels = pool.closest.map((miss, i) => {
    const scale = psthScale(width, 54, 134, Math.max(...miss.rates) || 1);
    return group(54 + i * step, 0,
      centred(width / 2, 16, squeezed(who(miss), width + 30, 12, "bold"), { "font-weight": "bold" }),
      centred(width / 2, 31, squeezed(pool.titleOf(miss.concept), width + 30, 11), { "font-size": 11 }),
      centred(width / 2, 45, statistic("p", miss.p), { "font-size": 10.5, fill: ink.muted }),
      rateAxis(-4, scale), psthPlot(miss.rates, scale, ink.grey));
  });
  const right = 54 + panels.length * step - 36, caption = `PSTHs of those tests, none of which met the criterion. ${windowKey()}`;
  return figure({ name: `closest tests in ${pool.name}`, kind: "misses", width: right, height: 172, caption },
    panels, upright(12, 94, "Rate (Hz)", { "font-size": 11 }), centred((54 + right) / 2, 168, "Time from onset (s)", { "font-size": 11 }));
}

function evidencePlot(pool, tests) {
  const { start, step } = evidenceScale, end = start + step * pool.evidence.length;
  const expected = (z) => (tests * step * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
  const least = 0.5, most = 1.5 * Math.max(10, expected(0), ...pool.evidence);
  const x = (z) => 70 + (450 * (z - start)) / (end - start), y = (n) => 240 - (228 * Math.log(n / least)) / Math.log(most / least);
  const curve = ticks(start, -start, 200).filter((z) => expected(z) >= least).map((z) => `${x(z).toFixed(1)},${y(expected(z)).toFixed(1)}`);
  const decades = Array.from({ length: Math.floor(Math.log10(most)) + 1 }, (_, i) => 10 ** i);
  const caption = "One z-score for each unit and concept. Responses would stand above the curve on the right, and suppression on the left. The end bins take all beyond them.";
  return figure({ name: `evidence in ${pool.name}`, kind: "evidence", width: 530, height: 280, caption },
    pool.evidence.map((n, i) => n > 0 && fill(box(x(start + i * step) + 0.5, y(n), x(step) - x(0) - 1, y(least) - y(n), "#5ba3d0"), {}, [svg("title", {}, count(n, "test"))])),
    svg("polyline", { points: curve.join(" "), fill: "none", stroke: ink.text, "stroke-width": 1.5 }),
    line(370, 20, 392, 20, ink.text, { "stroke-width": 1.5 }), label(398, 24, "If no unit responded"),
    leftAxis(66, y(most), y(least), decades, y), upright(12, 126, "Tests (log scale)"),
    bottomAxis(y(least), x(start), x(end), ticks(start, end, 8), x), centred(295, 274, "Evidence of a response (z)"));
}
