//! The few things that need QuickJS's C interface, for speed or because the safe one lacks them.

use std::ffi::CString;

use rquickjs::{Ctx, Object, Value, qjs};

#[inline]
pub fn number(value: &Value<'_>) -> f64 {
    value.as_number().unwrap_or_else(|| {
        let mut number = f64::NAN;
        // SAFETY: the value is alive, and belongs to this context.
        if unsafe { qjs::JS_ToFloat64(value.ctx().as_raw().as_ptr(), &mut number, value.as_raw()) } < 0 {
            value.ctx().catch();
        }
        number
    })
}

/// # Safety
/// `visit` must not use the engine, which could free the array that is being read.
pub unsafe fn each_number(list: &Value<'_>, skip: usize, most: usize, mut visit: impl FnMut(f64)) -> Option<usize> {
    let (ctx, raw) = (list.ctx().as_raw().as_ptr(), list.as_object()?.as_raw());
    // SAFETY: the value is alive; the call only reads its class.
    if i64::from(unsafe { qjs::JS_GetTypedArrayType(raw) }) == i64::from(qjs::JSTypedArrayEnum_JS_TYPED_ARRAY_FLOAT32) {
        // SAFETY: the caller promises that nothing detaches or changes the bytes while they are read.
        let floats = unsafe { bytes_of(list)?.0.as_ref() }?.as_chunks::<4>().0.get(skip..)?;
        floats.iter().take(most).for_each(|&bytes| visit(f32::from_ne_bytes(bytes).into()));
        return Some(floats.len());
    }
    let mut length = 0;
    // SAFETY: the value is alive, and belongs to this context.
    if unsafe { qjs::JS_GetLength(ctx, raw, &mut length) } < 0 {
        list.ctx().catch();
    }
    let length = usize::try_from(length).ok()?.checked_sub(skip)?;
    for index in skip..skip + length.min(most) {
        // SAFETY: as above. The element is ours to free, which a number does not need and `Value` does for the rest.
        visit(unsafe {
            let element = qjs::JS_GetPropertyUint32(ctx, raw, index as u32);
            match qjs::JS_VALUE_GET_NORM_TAG(element) {
                qjs::JS_TAG_FLOAT64 => qjs::JS_VALUE_GET_FLOAT64(element),
                qjs::JS_TAG_INT => qjs::JS_VALUE_GET_INT(element).into(),
                _ => number(&Value::from_raw(list.ctx().clone(), element)),
            }
        });
    }
    Some(length)
}

/// # Safety
/// `use_bytes` must not use the engine, which could free the bytes or lend them a second time.
pub unsafe fn with_bytes<T>(value: &Value<'_>, use_bytes: impl FnOnce(&mut [u8], usize) -> T) -> Option<T> {
    let (bytes, element) = bytes_of(value)?;
    // SAFETY: `value` keeps its buffer alive, and the caller promises that nothing else reaches it meanwhile.
    Some(use_bytes(unsafe { bytes.as_mut() }?, element))
}

/// Of a view or a buffer. Valid until a script next runs.
fn bytes_of(value: &Value<'_>) -> Option<(*mut [u8], usize)> {
    let ctx = value.ctx().as_raw().as_ptr();
    // SAFETY: the value is alive and belongs to this context. The buffer that is returned is ours to free.
    let (buffer, offset, length, element) = unsafe {
        if qjs::JS_GetTypedArrayType(value.as_raw()) >= 0 {
            let (mut offset, mut length, mut element) = (0, 0, 0);
            let buffer = qjs::JS_GetTypedArrayBuffer(ctx, value.as_raw(), &mut offset, &mut length, &mut element);
            (Value::from_raw(value.ctx().clone(), buffer), offset as usize, Some(length as usize), element as usize)
        } else if qjs::JS_IsDataView(value.as_raw()) {
            // A page can forge these, so they are checked against the buffer below.
            let view = value.as_object()?;
            let read = || Ok((view.get("buffer")?, view.get("byteOffset")?, view.get("byteLength")?, 1));
            read().inspect_err(|_: &rquickjs::Error| _ = value.ctx().catch()).ok()?
        } else {
            (value.clone(), 0, None, 1)
        }
    };
    let mut size = 0;
    // SAFETY: as above; it gives null for anything but a buffer that is attached.
    let start = unsafe { qjs::JS_GetArrayBuffer(ctx, &mut size, buffer.as_raw()) };
    if start.is_null() {
        value.ctx().catch();
        return None;
    }
    let length = length.unwrap_or(size as usize);
    (offset.checked_add(length)? <= size as usize)
        .then(|| (std::ptr::slice_from_raw_parts_mut(start.wrapping_add(offset), length), element))
}

/// The engine calls these with plain numbers, as it does its own `Math`.
pub enum Numeric {
    Unary(extern "C" fn(f64) -> f64),
    Binary(extern "C" fn(f64, f64) -> f64),
}

pub fn define_numeric(target: &Object<'_>, name: &str, function: Numeric) -> rquickjs::Result<()> {
    let ctx: &Ctx = target.ctx();
    let (pointer, kind, length) = match function {
        Numeric::Unary(function) => {
            (qjs::JSCFunctionType { f_f: Some(function) }, qjs::JSCFunctionEnum_JS_CFUNC_f_f, 1)
        }
        Numeric::Binary(function) => {
            (qjs::JSCFunctionType { f_f_f: Some(function) }, qjs::JSCFunctionEnum_JS_CFUNC_f_f_f, 2)
        }
    };
    let label = CString::new(name)?;
    // SAFETY: `kind` tells the engine which member of the union it holds, as its own macros do. The result is ours.
    let function = unsafe {
        Value::from_raw(
            ctx.clone(),
            qjs::JS_NewCFunction2(ctx.as_raw().as_ptr(), pointer.generic, label.as_ptr(), length, kind, 0),
        )
    };
    target.set(name, function)
}

pub fn set_stack_size(ctx: &Ctx<'_>, bytes: usize) {
    assert!(bytes <= super::THREAD_STACK / 2);
    // SAFETY: the context is alive, and the engine's thread has that much stack.
    unsafe { qjs::JS_SetMaxStackSize(qjs::JS_GetRuntime(ctx.as_raw().as_ptr()), bytes as _) }
}
