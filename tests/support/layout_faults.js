// What is covered or cut on the table, in words. It takes the sizes of the four notches.
([top, right, bottom, left]) => {
  const SLACK = 1;
  const PARTS = `.top, .trail, .deck figure, .plate, .who > *, .total, .badge, .backs, .open-rack,
    #melds, .meld, #rack-frame, #status, #status > *, .meter, #advice > *, #actions :is(button, input, select),
    #nav button, #title`;
  const name = (node) => `${node.id || node.className} "${node.textContent.slice(0, 16)}"`;
  const box = (node) => node.getBoundingClientRect();
  const holds = (outer, inner) =>
    ["left", "top"].every((side) => inner[side] > outer[side] - SLACK) &&
    ["right", "bottom"].every((side) => inner[side] < outer[side] + SLACK);
  const meet = (one, other) =>
    Math.min(one.right, other.right) - Math.max(one.left, other.left) > SLACK &&
    Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > SLACK;
  const screen = { top, left, right: innerWidth - right, bottom: innerHeight - bottom };

  const parts = [...document.querySelectorAll(PARTS)].filter((node) => box(node).width > 0);
  const faults = [];
  parts.forEach((part, at) => {
    const frame = part.parentElement.closest("#melds, .seat, #felt, #talk, #advice");
    if (!holds(screen, box(part))) faults.push(`${name(part)} is off the screen`);
    if (frame && !holds(box(frame), box(part))) faults.push(`${name(part)} leaves ${name(frame)}`);
    const isText = part.matches(".badge, .who > *, .meter, .button, #status, .news, #title");
    const isCut =
      (isText && part.scrollWidth > part.clientWidth + SLACK) ||
      (part.matches("#advice > div") && part.scrollHeight > part.clientHeight + SLACK);
    if (isCut) faults.push(`${name(part)} is cut`);
    for (const other of parts.slice(at + 1)) {
      const covers = !part.contains(other) && meet(box(part), box(other));
      if (covers) faults.push(`${name(part)} meets ${name(other)}`);
    }
  });
  return faults;
}
