//! Reorders straight stretches of the tape so that independent chains of operations lie side by side.
//!
//! A shader is written one long chain after another, and a CPU does not look far enough ahead to overlap them. This is
//! list scheduling, on a rough model of any such CPU. Times are in sixths of a cycle.

use smallvec::SmallVec;

use super::{Instruction, Kind, RegisterInfo, Tape};
use crate::ir::Primitive;

/// How many instructions are candidates at once.
const WINDOW: usize = 96;
/// To start all the vectors of a varying instruction.
const VARYING_TIME: u32 = 12;
const UNIFORM_TIME: u32 = 2;
/// This much more of a chain still to come outweighs standing one place earlier.
const HEIGHT_OF_A_PLACE: i64 = 8;

/// None if the instruction has to stay where it is.
fn latency(instruction: &Instruction) -> Option<u32> {
    use Primitive::*;
    let cycles = match instruction {
        // These two also wait for the one divider.
        Instruction::Compute { primitive: Div, .. } => 16,
        Instruction::Compute { primitive: Sqrt, .. } => 26,
        Instruction::Compute { primitive: MulAdd | MulSub | NegMulAdd, .. } => 4,
        Instruction::Compute {
            primitive: Mul | IntMul | Floor | Ceil | Trunc | RoundEven | ToInt | FromInt, ..
        } => 3,
        Instruction::Compute { .. } | Instruction::Move { .. } | Instruction::Swizzle { .. } => 2,
        Instruction::Read { .. } | Instruction::Load { .. } => 12,
        _ => return None,
    };
    Some(6 * cycles)
}

#[derive(Default)]
struct Node {
    latency: u32,
    is_varying: bool,
    /// The instructions that have to follow it.
    later: SmallVec<[usize; 2]>,
    /// How many that it has to follow are not yet placed.
    awaited: u32,
    ready_at: u32,
    /// The time that the longest chain from here takes.
    height: u32,
    /// The varying instructions whose results it reads.
    operands: SmallVec<[usize; 3]>,
    /// How many that read its own varying result are not yet placed.
    readers: u32,
}

/// For one register, positions on the tape.
#[derive(Clone, Default)]
struct Mentions {
    write: Option<usize>,
    /// Since that write.
    reads: SmallVec<[usize; 2]>,
}

impl Tape {
    /// No further chain is begun while `most_held` varying results wait to be read, since they would be spilled.
    pub fn interleave_chains(&mut self, most_held: u32) {
        let (mut mentions, mut start) = (vec![Mentions::default(); self.registers.len()], 0);
        for stretch in self.instructions.chunk_by_mut(|a, b| latency(a).and(latency(b)).is_some()) {
            if stretch.len() > 1 {
                let order = schedule(graph(stretch, start, &self.registers, &mut mentions), most_held);
                let ordered = Vec::from_iter(order.into_iter().map(|at| stretch[at]));
                stretch.copy_from_slice(&ordered);
            }
            start += stretch.len();
        }
    }
}

fn graph(stretch: &[Instruction], start: usize, registers: &[RegisterInfo], mentions: &mut [Mentions]) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::with_capacity(stretch.len());
    for (at, instruction) in stretch.iter().enumerate() {
        let to = instruction.destinations()[0].0 as usize;
        let (latency, is_varying) = (latency(instruction).unwrap_or(0), registers[to].kind.is_varying());
        let mut node = Node { latency, is_varying, ..Node::default() };
        let overwritten = std::mem::take(&mut mentions[to].reads).into_iter().chain(mentions[to].write);
        let mut earlier: SmallVec<[usize; 4]> =
            overwritten.filter_map(|position| position.checked_sub(start)).collect();
        for from in instruction.sources().into_iter().map(|register| register.0 as usize) {
            if let Some(maker) = mentions[from].write.and_then(|position| position.checked_sub(start)) {
                earlier.push(maker);
                if nodes[maker].is_varying && !node.operands.contains(&maker) {
                    node.operands.push(maker);
                    nodes[maker].readers += 1;
                }
            }
            if from != to && matches!(registers[from].kind, Kind::Uniform | Kind::Varying) {
                mentions[from].reads.push(start + at);
            }
        }
        mentions[to].write = Some(start + at);
        node.awaited = earlier.len() as u32;
        earlier.into_iter().for_each(|before| nodes[before].later.push(at));
        nodes.push(node);
    }
    for at in (0..nodes.len()).rev() {
        let longest_after = nodes[at].later.iter().map(|&later| nodes[later].height).max();
        nodes[at].height = nodes[at].latency + longest_after.unwrap_or(0);
    }
    nodes
}

fn schedule(mut nodes: Vec<Node>, most_held: u32) -> Vec<usize> {
    let (mut order, mut is_placed) = (Vec::with_capacity(nodes.len()), vec![false; nodes.len()]);
    // The window holds the unplaced instructions from `oldest` to `end`; of those, `free` await nothing.
    let (mut oldest, mut end, mut free) = (0, 0, Vec::new());
    let (mut now, mut held) = (0, 0);
    while order.len() < nodes.len() {
        let new_end = nodes.len().min(order.len() + WINDOW);
        free.extend((end..new_end).filter(|&at| nodes[at].awaited == 0));
        end = new_end;
        oldest += is_placed[oldest..].iter().take_while(|&&is_placed| is_placed).count();
        let rank = |at: usize| {
            let node = &nodes[at];
            let holds_more = || node.readers > 0 && node.operands.iter().all(|&operand| nodes[operand].readers > 1);
            let is_deferred = held >= most_held && at != oldest && holds_more();
            (is_deferred, node.ready_at.max(now), at as i64 * HEIGHT_OF_A_PLACE - i64::from(node.height), at)
        };
        let best = (0..free.len()).min_by_key(|&place| rank(free[place])).expect("the oldest awaits nothing");
        let at = free.swap_remove(best);

        now = now.max(nodes[at].ready_at);
        let done = now + nodes[at].latency;
        now += if nodes[at].is_varying { VARYING_TIME } else { UNIFORM_TIME };
        held += u32::from(nodes[at].readers > 0);
        for operand in std::mem::take(&mut nodes[at].operands) {
            nodes[operand].readers -= 1;
            held -= u32::from(nodes[operand].readers == 0);
        }
        for later in std::mem::take(&mut nodes[at].later) {
            let node = &mut nodes[later];
            (node.awaited, node.ready_at) = (node.awaited - 1, node.ready_at.max(done));
            free.extend((node.awaited == 0 && later < end).then_some(later));
        }
        is_placed[at] = true;
        order.push(at);
    }
    order
}
