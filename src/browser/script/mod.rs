//! The script engine, with the platform's JavaScript running in it. No type of the engine's leaves this module.

mod arrays;
mod call;
mod common_js;
mod exceptions;
mod guest;
mod images;
mod loading;
mod math;
mod platform;
mod raw;
mod services;
mod urls;
mod values;

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use rquickjs::function::IntoArgs;
use rquickjs::{Context, Ctx, FromJs, Function, JsLifetime, Object, Runtime, Value};
use serde::de::DeserializeOwned;

pub use call::{Call, Fault, Members, Method, Outcome, Reply, to_uint};
pub use guest::Held;
pub use images::bitmap_at;
pub use platform::Part;
pub(crate) use platform::modules;
pub use services::{as_context, size_at};
pub use values::Element;

use self::exceptions::{stack_of, uncaught};
use super::scene::Placement;
use super::tab::Tab;
use super::time::Millis;
use crate::{Error, Result};

/// About as many calls deep as browsers allow. The thread has room for this, and for Rust's own frames above it.
const SCRIPT_STACK: usize = 8 << 20;
pub const THREAD_STACK: usize = 8 * SCRIPT_STACK;

pub const PART: Part =
    Part { modules: modules!("script": "clock.js" "date.js" "main.js" "native.js"), services: services::SERVICES };

/// Pages run in one realm, and the platform in another.
struct Realms<'js> {
    page: Ctx<'js>,
    own: Ctx<'js>,
}

// SAFETY: `Changed` differs only in the engine's lifetime.
unsafe impl<'js> JsLifetime<'js> for Realms<'js> {
    type Changed<'to> = Realms<'to>;
}

fn page_realm<'js>(ctx: &Ctx<'js>) -> Ctx<'js> {
    ctx.userdata::<Realms>().expect("they are stored before any script runs").page.clone()
}

fn own_realm<'js>(ctx: &Ctx<'js>) -> Ctx<'js> {
    ctx.userdata::<Realms>().expect("they are stored before any script runs").own.clone()
}

/// The engine knows only of its own heap, and a small object that a page has dropped may hold a large canvas.
#[inline]
fn collect_if_due(ctx: &Ctx<'_>, tab: &Tab) {
    if tab.budget.wants_collection() {
        ctx.run_gc();
        tab.budget.collected();
    }
}

/// What `main.js` exports.
struct Exports<'js>(Object<'js>);

// SAFETY: `Changed` differs only in the engine's lifetime.
unsafe impl<'js> JsLifetime<'js> for Exports<'js> {
    type Changed<'to> = Exports<'to>;
}

fn exports<'js>(ctx: &Ctx<'js>) -> Object<'js> {
    ctx.userdata::<Exports>().expect("it is stored before any page runs").0.clone()
}

/// Promises that were rejected in this task, and have no handler yet, by their address.
type Rejections = Rc<RefCell<Vec<(usize, Error)>>>;

pub struct Engine<'js> {
    ctx: Ctx<'js>,
    tab: Rc<Tab>,
    rejections: Rejections,
}

/// Starts a page loading, and hands it to `drive`.
pub fn run(tab: &Rc<Tab>, drive: impl FnOnce(&Engine<'_>)) -> Result<()> {
    let failed = |cause: rquickjs::Error| {
        tab.check().err().unwrap_or_else(|| Error::failed(format!("the script engine cannot start: {cause}")))
    };
    let runtime = Runtime::new_with_alloc(tab.budget.clone()).map_err(failed)?;
    runtime.set_max_stack_size(SCRIPT_STACK);
    // Reference counts free nearly everything, so the collector of cycles need not run while a library loads.
    runtime.set_gc_threshold(32 << 20);
    runtime.set_loader(loading::Modules(tab.clone()), loading::Modules(tab.clone()));
    let watched = tab.clone();
    runtime.set_interrupt_handler(Some(Box::new(move || watched.must_stop())));
    let rejections = Rejections::default();
    let (listed, rejecting) = (rejections.clone(), tab.clone());
    runtime.set_host_promise_rejection_tracker(Some(Box::new(move |_, promise, reason, is_handled| {
        /// More than are ever shown.
        const MOST: usize = 64;
        let address = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &promise) as usize;
        if is_handled {
            listed.borrow_mut().retain(|(known, _)| *known != address);
        } else if listed.borrow().len() < MOST {
            let error = uncaught(&rejecting, &reason);
            listed.borrow_mut().push((address, error));
        }
    })));
    let page = Context::full(&runtime).map_err(failed)?;
    Context::full(&runtime).map_err(failed)?.with(|ctx| {
        // SAFETY: both contexts are of one runtime, whose lock `with` holds for the lifetime that they then share.
        let realms = Realms { page: unsafe { Ctx::from_raw(page.as_raw()) }, own: ctx.clone() };
        _ = ctx.store_userdata(realms);
        let engine = Engine { ctx, tab: tab.clone(), rejections };
        let start = || -> Outcome<()> {
            arrays::install(&page_realm(&engine.ctx))?;
            math::install(&page_realm(&engine.ctx), tab)?;
            exceptions::install(&page_realm(&engine.ctx), &engine.ctx, tab)?;
            services::install(&engine.ctx, tab)?;
            _ = engine.ctx.store_userdata(Exports(platform::import(&engine.ctx, "script/js/main.js")?));
            Ok(())
        };
        engine.checked(start().map_err(|fault| match fault {
            Fault::Thrown => rquickjs::Error::Exception,
            _ => rquickjs::Error::Allocation,
        }))?;
        drive(&engine);
        Ok(())
    })
}

impl<'js> Engine<'js> {
    /// `None` once the page has nothing more to do.
    pub fn next_time(&self) -> Result<Option<Millis>> {
        Ok(Some(Millis(self.call("nextTime", ())?)).filter(|time| *time < Millis::NEVER))
    }

    /// Runs every task that is due at `time`, each followed by its promises' callbacks.
    pub fn run_instant(&self, time: Millis) -> Result<()> {
        self.call::<()>("begin", (time.0,))?;
        loop {
            let ran: bool = self.call("runTask", ())?;
            while let Err(failure) = self.ctx.drain_jobs() {
                let thrown = failure.into_value(&self.ctx).unwrap_or_else(|_| Value::new_null(self.ctx.clone()));
                self.stop_at(&thrown)?;
                self.tab.throw(uncaught(&self.tab, &thrown));
            }
            self.rejections.take().into_iter().for_each(|(_, error)| self.tab.throw(error));
            collect_if_due(&self.ctx, &self.tab);
            self.tab.check()?;
            if !ran {
                return Ok(());
            }
        }
    }

    /// The contexts of the canvases to export, lowest first, once there is a picture.
    pub fn shown_layers(&self) -> Result<Vec<(Placement, Rc<dyn Any>)>> {
        let layers: Vec<Value> = self.call("shownLayers", ())?;
        let placements: Vec<Placement> = from_json(&call::text_of(&layers[0]))?;
        Ok(placements.into_iter().zip(layers[1..].iter().filter_map(call::native_of)).collect())
    }

    /// Calls a function that answers in JSON.
    pub fn ask<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        from_json(&self.call::<String>(name, ())?)
    }

    fn call<R: FromJs<'js>>(&self, name: &str, args: impl IntoArgs<'js>) -> Result<R> {
        self.checked(exports(&self.ctx).get::<_, Function>(name).and_then(|function| function.call(args)))
    }

    fn checked<T>(&self, result: rquickjs::Result<T>) -> Result<T> {
        result.or_else(|cause| {
            let thrown = self.ctx.catch();
            self.stop_at(&thrown)?;
            Err(if cause.is_exception() { uncaught(&self.tab, &thrown) } else { Error::failed(cause.to_string()) })
        })
    }

    /// If a limit stopped the script that threw this, says where.
    fn stop_at(&self, thrown: &Value<'js>) -> Result<()> {
        self.tab.check_at(&stack_of(thrown))
    }
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|cause| Error::failed(format!("the page's canvas cannot be measured: {cause}")))
}
