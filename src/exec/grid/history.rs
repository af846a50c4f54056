//! Learns from the draws so far what changes between them, and when a plan is worth making.

use std::sync::Arc;

use super::{Arguments, Plan};
use crate::frame::Size;

/// Shading this many samples takes about as long as making a plan. Each further plan waits twice as long.
const SAMPLES_BEFORE_PLANNING: u64 = 200_000;

/// The words of the first draw, and which of them a later one has had otherwise.
#[derive(Clone, Default)]
pub struct Watched<T> {
    first: Vec<T>,
    pub has_changed: Vec<bool>,
}

impl<T: Copy + PartialEq> Watched<T> {
    fn new(first: &[T]) -> Self {
        Self { first: first.to_vec(), has_changed: vec![false; first.len()] }
    }

    /// Whether any has changed that had not before.
    fn see(&mut self, words: &[T]) -> bool {
        let mut is_news = false;
        for (at, (first, has_changed)) in self.first.iter().zip(&mut self.has_changed).enumerate() {
            is_news |= words.get(at) != Some(first) && !std::mem::replace(has_changed, true);
        }
        is_news
    }
}

/// What a plan may count on.
#[derive(Clone)]
pub struct Order {
    pub size: Size,
    pub height_varies: bool,
    pub uniforms: Watched<u32>,
    pub editions: Watched<u64>,
    /// Grows whenever any of the above changes.
    serial: u64,
}

#[derive(Default)]
enum State {
    #[default]
    Waiting,
    Planning,
    /// With none, there is nothing to gain.
    Planned(Option<Arc<Plan>>),
}

#[derive(Default)]
pub struct History {
    order: Option<Order>,
    state: State,
    /// While waiting.
    samples: u64,
    plans: u32,
}

impl History {
    /// Gives an order if the caller is now to make a plan.
    pub fn record(&mut self, Arguments { size, uniforms, editions, .. }: Arguments) -> Option<Order> {
        let serial = self.order.as_ref().map_or(0, |order| order.serial + 1);
        let is_outdated = match self.order.as_mut().filter(|order| order.size.width == size.width) {
            Some(order) => {
                let is_resized = size != order.size && !std::mem::replace(&mut order.height_varies, true);
                let is_news = is_resized | order.uniforms.see(uniforms) | order.editions.see(editions);
                order.serial += u64::from(is_news);
                is_news
                    && match &self.state {
                        State::Waiting => false,
                        State::Planning => true,
                        State::Planned(plan) => plan.as_ref().is_some_and(|plan| plan.outlasts_a_draw()),
                    }
            }
            None => {
                let (uniforms, editions) = (Watched::new(uniforms), Watched::new(editions));
                self.order = Some(Order { size, height_varies: false, uniforms, editions, serial });
                true
            }
        };
        if is_outdated {
            (self.state, self.samples) = (State::Waiting, 0);
        }
        let State::Waiting = self.state else { return None };
        if self.samples >> self.plans.min(32) < SAMPLES_BEFORE_PLANNING {
            self.samples += size.area() as u64;
            return None;
        }
        (self.state, self.plans) = (State::Planning, self.plans + 1);
        self.order.clone()
    }

    pub fn plan(&self) -> Option<Arc<Plan>> {
        if let State::Planned(plan) = &self.state { plan.clone() } else { None }
    }

    /// Does nothing if a draw has outdated the order meanwhile.
    pub fn adopt(&mut self, order: &Order, plan: Option<Arc<Plan>>) {
        if self.order.as_ref().is_some_and(|latest| latest.serial == order.serial) {
            self.state = State::Planned(plan);
        }
    }

    pub fn give_up(&mut self) {
        self.state = State::Planned(None);
    }
}
