/** Computes the tree edges and node positions from the server's flat list of nodes. */

import type { TreeNode } from "../../shared/protocol.ts";

/** `x` is a fractional note index, and `level` is the height in the tree. Notes are at level 0. */
export interface TreePosition {
  x: number;
  level: number;
}

export interface LayoutNode extends TreePosition {
  node: TreeNode;
  children: TreePosition[];
}

/** Positions each node one level above its highest child, midway between its first and last children. */
export function layoutTree(nodes: TreeNode[], noteCount: number): LayoutNode[] {
  const rootByNote: TreePosition[] = Array.from({ length: noteCount }, (_, x) => ({ x, level: 0 }));
  return nodes
    .toSorted((left, right) => left.level - right.level)
    .map((node) => {
      const children = [...new Set(rootByNote.slice(node.first, node.last + 1))];
      const x = ((children[0]?.x ?? 0) + (children.at(-1)?.x ?? 0)) / 2;
      const layoutNode = { node, children, x, level: Math.max(0, ...children.map((child) => child.level)) + 1 };
      rootByNote.fill(layoutNode, node.first, node.last + 1);
      return layoutNode;
    });
}
