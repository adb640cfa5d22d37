import assert from "node:assert/strict";
import { test } from "node:test";
import { layoutTree } from "../webview/structure/tree.ts";

test("layoutTree makes the highest enclosed nodes and uncovered notes the children", () => {
  const createNode = (first: number, last: number, level: number) => ({ first, last, level, label: "", detail: "" });
  const [child, parent] = layoutTree([createNode(0, 2, 5), createNode(0, 1, 1)], 4);
  assert.deepEqual([child?.x, child?.level], [0.5, 1]);
  assert.deepEqual(parent?.children, [child, { x: 2, level: 0 }]);
  assert.deepEqual([parent.x, parent.level], [1.25, 2]);
});
