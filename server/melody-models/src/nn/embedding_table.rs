//! An embedding table as a candle operation with a sparse gradient.
//!
//! Candle's own `index_select` would copy every selected row, and build a gradient of the whole table for each batch.

use std::sync::{Arc, Mutex, PoisonError};

use candle_core::{CpuStorage, CustomOp1, Layout, Result, Shape, Storage, Tensor};
use pulp::Arch;

use super::{EmbeddingBags, add_slice};

/// The number of columns that are accumulated in registers. Table widths are multiples of it.
const BLOCK_WIDTH: usize = 64;

pub struct EmbeddingTable {
    blocks: Vec<Block>,
    blocks_per_row: usize,
    /// Backward passes accumulate here. Empty until the first.
    gradient: Mutex<Vec<Block>>,
}

/// Aligned, so that no vector load spans two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block([f32; BLOCK_WIDTH]);

struct SumOperation {
    table: Arc<EmbeddingTable>,
    bags: EmbeddingBags,
    has_relu: bool,
}

impl EmbeddingTable {
    pub fn new(weights: &[f32], width: usize) -> Arc<EmbeddingTable> {
        let blocks = weights.as_chunks().0.iter().copied().map(Block).collect();
        Arc::new(EmbeddingTable {
            blocks,
            blocks_per_row: width / BLOCK_WIDTH,
            gradient: Mutex::default(),
        })
    }

    /// Each row of the result is a row of `parents` plus the table rows of one of `bags`.
    pub fn sum_rows(
        self: &Arc<Self>,
        bags: EmbeddingBags,
        parents: &Tensor,
        has_relu: bool,
    ) -> Result<Tensor> {
        parents.apply_op1(SumOperation { table: self.clone(), bags, has_relu })
    }

    pub fn iter_weights(&self) -> impl Iterator<Item = f32> {
        self.blocks.iter().flat_map(|block| block.0)
    }

    /// Adds the gradient of all backward passes so far to `sums`.
    pub fn add_gradient_to(&self, sums: &mut [f32]) {
        let gradient = self.gradient.lock().unwrap_or_else(PoisonError::into_inner);
        sums.chunks_mut(BLOCK_WIDTH)
            .zip(&*gradient)
            .for_each(|(sums, block)| add_slice(sums, &block.0));
    }
}

impl SumOperation {
    /// Calls `visit` for each block of each bag, with the block's index in the output and in the
    /// parents, its column, and the bag's table rows. It runs with the widest vector instructions.
    #[inline(always)]
    fn visit_blocks(&self, mut visit: impl FnMut(usize, usize, usize, &[u16])) {
        let (bags, blocks_per_row) = (&self.bags, self.table.blocks_per_row);
        Arch::new().dispatch(
            #[inline(always)]
            || {
                let mut start = 0;
                for (row, (&end, &parent)) in bags.ends.iter().zip(&bags.parents).enumerate() {
                    for column in 0..blocks_per_row {
                        let [output, parent] =
                            [row, parent as usize].map(|row| row * blocks_per_row + column);
                        visit(output, parent, column, &bags.indices[start..end as usize]);
                    }
                    start = end as usize;
                }
            },
        );
    }
}

impl CustomOp1 for SumOperation {
    fn name(&self) -> &'static str {
        "embedding-sum"
    }

    fn cpu_fwd(&self, parents: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let (table, blocks_per_row) = (&self.table.blocks[..], self.table.blocks_per_row);
        let (parents, row_count) = (get_blocks(parents, layout)?, self.bags.ends.len());
        let minimum = if self.has_relu { 0.0 } else { f32::MIN };
        let mut output = Vec::with_capacity(row_count * blocks_per_row);
        self.visit_blocks(
            #[inline(always)]
            |_, parent, column, indices| {
                let mut sum = parents[parent];
                for &index in indices {
                    add_block(&mut sum, &table[usize::from(index) * blocks_per_row + column].0);
                }
                sum.iter_mut().for_each(|x| *x = if *x > minimum { *x } else { minimum });
                output.push(sum);
            },
        );
        let shape = (row_count, blocks_per_row * BLOCK_WIDTH).into();
        Ok((CpuStorage::F32(output.into_flattened()), shape))
    }

    fn bwd(
        &self,
        parents: &Tensor,
        output: &Tensor,
        output_gradient: &Tensor,
    ) -> Result<Option<Tensor>> {
        let (outputs, output_layout) = output.storage_and_layout();
        let (gradients, gradient_layout) = output_gradient.storage_and_layout();
        let (Storage::Cpu(outputs), Storage::Cpu(gradients)) = (&*outputs, &*gradients) else {
            candle_core::bail!("embedding-sum requires CPU tensors");
        };
        let (outputs, gradients) =
            (get_blocks(outputs, output_layout)?, get_blocks(gradients, gradient_layout)?);
        let mut table_sums = self.table.gradient.lock().unwrap_or_else(PoisonError::into_inner);
        table_sums.resize(self.table.blocks.len(), Block([0.0; BLOCK_WIDTH]));
        let (table_sums, blocks_per_row) = (&mut table_sums[..], self.table.blocks_per_row);
        let mut parent_sums = vec![[0.0; BLOCK_WIDTH]; parents.elem_count() / BLOCK_WIDTH];
        let minimum = if self.has_relu { 0.0 } else { f32::MIN };
        self.visit_blocks(
            #[inline(always)]
            |block, parent, column, indices| {
                let mut gradient = gradients[block];
                let pairs = gradient.iter_mut().zip(&outputs[block]);
                pairs.for_each(|(x, &output)| *x = if output > minimum { *x } else { 0.0 });
                add_block(&mut parent_sums[parent], &gradient);
                for &index in indices {
                    add_block(
                        &mut table_sums[usize::from(index) * blocks_per_row + column].0,
                        &gradient,
                    );
                }
            },
        );
        Tensor::from_vec(parent_sums.into_flattened(), parents.shape(), parents.device()).map(Some)
    }
}

fn get_blocks<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [[f32; BLOCK_WIDTH]]> {
    match layout.contiguous_offsets() {
        Some((start, end)) => Ok(storage.as_slice::<f32>()?[start..end].as_chunks().0),
        None => candle_core::bail!("embedding-sum requires contiguous tensors"),
    }
}

#[inline(always)]
fn add_block(sum: &mut [f32; BLOCK_WIDTH], block: &[f32; BLOCK_WIDTH]) {
    sum.iter_mut().zip(block).for_each(|(sum, value)| *sum += value);
}
