//! Finds the GPU, and turns whatever goes wrong with it into errors.

use std::env;
use std::sync::{Arc, Mutex, OnceLock};

use pollster::block_on;
use wgpu::{DeviceType, ErrorFilter, Features};

use super::band::Buffers;
use crate::{Error, Result};

/// When set, a software adapter is accepted: for tests on machines with no GPU.
const ALLOW_SOFTWARE: &str = "FRAGREEL_SOFTWARE_GPU";

pub struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub name: String,
    /// Those that no frame is using.
    pub spare_buffers: Mutex<Vec<Buffers>>,
    /// Why the device was lost.
    loss: Arc<OnceLock<String>>,
}

pub fn failure(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("the GPU failed: {cause}")).hint("leave out --backend gpu to shade on the CPU")
}

/// The fastest there is. wgpu's own variables, such as `WGPU_BACKEND` and `WGPU_POWER_PREF`, apply.
fn find() -> Option<wgpu::Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    block_on(instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() })).ok()
}

/// The name of this machine's GPU, if it has a real one. This loads drivers, which takes a good part of a second.
pub fn hardware_name() -> Option<String> {
    Some(find()?.get_info()).filter(|info| info.device_type != DeviceType::Cpu).map(|info| info.name)
}

impl Context {
    pub fn software_is_allowed() -> bool {
        env::var_os(ALLOW_SOFTWARE).is_some()
    }

    pub fn open(allow_software: bool) -> Result<Self> {
        let missing = |cause: String| {
            Error::failed(format!("no GPU was found: {cause}"))
                .hint("install the GPU's driver, or leave out --backend gpu")
        };
        let adapter = find().ok_or_else(|| missing("there is no Vulkan, Metal or DX12 adapter".into()))?;
        let info = adapter.get_info();
        let name = match info.device_type {
            DeviceType::Cpu if allow_software => format!("{}, a software adapter and not a GPU", info.name),
            DeviceType::Cpu => {
                let error = missing(format!("{} is software, and slower than the CPU engine", info.name));
                return Err(error.hint(format!("to test with it all the same, set {ALLOW_SOFTWARE}=1")));
            }
            _ => info.name,
        };
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & (Features::SUBGROUP | Features::FLOAT32_FILTERABLE),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).map_err(failure)?;
        let loss = Arc::new(OnceLock::new());
        let record = Arc::clone(&loss);
        device.set_device_lost_callback(move |_, message| _ = record.set(message));
        Ok(Self { device, queue, name, spare_buffers: Mutex::default(), loss })
    }

    /// For all that has been submitted so far. wgpu's own `poll` panics if the device is lost; its core's does not.
    pub fn wait(&self) -> Result<()> {
        let core = self.device.as_core().expect("every native back end has a core");
        core.poll(wgpu::wgt::PollType::wait_indefinitely()).map(drop).map_err(failure)
    }

    /// Runs `work`, which calls wgpu on this thread alone. wgpu would panic at any error outside such a call.
    pub fn checked<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let filters = [ErrorFilter::Validation, ErrorFilter::OutOfMemory, ErrorFilter::Internal];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
        match (self.loss.get(), errors.first()) {
            (Some(cause), _) => Err(failure(format!("the device was lost ({cause})"))),
            (None, Some(error)) => Err(failure(error)),
            (None, None) => result,
        }
    }
}
