//! Typed arrays that are made quickly from plain ones, as pages do for every draw. The engine's own constructors
//! iterate into a second array first, which takes several times as long.

use std::ffi::{CStr, c_int};

use rquickjs::qjs::{self, JSContext, JSValue};
use rquickjs::{Ctx, Function, Object, Value};

const KINDS: [(&CStr, qjs::JSTypedArrayEnum); 4] = [
    (c"Float32Array", qjs::JSTypedArrayEnum_JS_TYPED_ARRAY_FLOAT32),
    (c"Uint8Array", qjs::JSTypedArrayEnum_JS_TYPED_ARRAY_UINT8),
    (c"Uint16Array", qjs::JSTypedArrayEnum_JS_TYPED_ARRAY_UINT16),
    (c"Uint32Array", qjs::JSTypedArrayEnum_JS_TYPED_ARRAY_UINT32),
];
/// Their `length`. The engine pads the arguments to this many.
const PARAMETERS: c_int = 3;

pub fn install(page: &Ctx<'_>) -> rquickjs::Result<()> {
    let helpers: Object = page.globals().get("Object")?;
    let [describe, define] =
        ["getOwnPropertyDescriptors", "defineProperties"].map(|name| helpers.get::<_, Function>(name));
    let (describe, define) = (describe?, define?);
    for (label, kind) in KINDS {
        let pointer = qjs::JSCFunctionType { constructor_magic: Some(construct) };
        // SAFETY: the engine is told which member of the union it holds. The result is ours.
        let ours: Object = unsafe {
            let (ctx, form) = (page.as_raw().as_ptr(), qjs::JSCFunctionEnum_JS_CFUNC_constructor_magic);
            let made = qjs::JS_NewCFunction2(ctx, pointer.generic, label.as_ptr(), PARAMETERS, form, kind as c_int);
            Value::from_raw(page.clone(), made).get()?
        };
        let name = &*label.to_string_lossy();
        let original: Object = page.globals().get(name)?;
        ours.set_prototype(original.get_prototype().as_ref())?;
        original.get::<_, Object>("prototype")?.set("constructor", ours.clone())?;
        define.call::<_, ()>((ours.clone(), describe.call::<_, Object>((original,))?))?;
        page.globals().set(name, ours)?;
    }
    Ok(())
}

/// # Safety
/// Only the engine calls it, with [`PARAMETERS`] arguments or more.
unsafe extern "C" fn construct(
    ctx: *mut JSContext,
    class: JSValue,
    _: c_int,
    given: *mut JSValue,
    kind: c_int,
) -> JSValue {
    // SAFETY: the engine keeps the arguments alive. Each value that is got here is freed, handed on or returned.
    unsafe {
        let made = match plain_length(ctx, *given) {
            Some(length) => copy(ctx, *given, length, kind as _),
            None => qjs::JS_NewTypedArray(ctx, PARAMETERS, given, kind as _),
        };
        if qjs::JS_IsException(made) {
            return made;
        }
        // A subclass has its own.
        let prototype = qjs::JS_GetProperty(ctx, class, qjs::JS_ATOM_prototype as _);
        let has_failed = qjs::JS_IsException(prototype)
            || (qjs::JS_IsObject(prototype) && qjs::JS_SetPrototype(ctx, made, prototype) < 0);
        qjs::JS_FreeValue(ctx, prototype);
        unless(has_failed, ctx, made)
    }
}

/// Of an array that has no iterator of its own.
///
/// # Safety
/// `value` is alive, and belongs to `ctx`.
unsafe fn plain_length(ctx: *mut JSContext, value: JSValue) -> Option<u32> {
    // SAFETY: the caller's promise. The two methods are only compared.
    unsafe {
        if !qjs::JS_IsArray(value) {
            return None;
        }
        let [used, usual] =
            [qjs::JS_ATOM_Symbol_iterator, qjs::JS_ATOM_values].map(|key| qjs::JS_GetProperty(ctx, value, key as _));
        let is_plain = qjs::JS_IsObject(used) && qjs::JS_IsStrictEqual(ctx, used, usual);
        qjs::JS_FreeValue(ctx, used);
        qjs::JS_FreeValue(ctx, usual);
        let mut length = 0;
        (is_plain && qjs::JS_GetLength(ctx, value, &mut length) == 0).then_some(length as u32)
    }
}

/// # Safety
/// `array` is alive, and belongs to `ctx`.
unsafe fn copy(ctx: *mut JSContext, array: JSValue, length: u32, kind: qjs::JSTypedArrayEnum) -> JSValue {
    // SAFETY: the caller's promise. Setting an element takes it over.
    unsafe {
        let made = qjs::JS_NewTypedArray(ctx, 1, &mut qjs::JS_NewFloat64(length.into()), kind);
        let fails = |index| {
            let element = qjs::JS_GetPropertyUint32(ctx, array, index);
            qjs::JS_IsException(element) || qjs::JS_SetPropertyUint32(ctx, made, index, element) < 0
        };
        unless(qjs::JS_IsException(made) || (0..length).any(fails), ctx, made)
    }
}

/// # Safety
/// `made` is the caller's to give away.
unsafe fn unless(has_failed: bool, ctx: *mut JSContext, made: JSValue) -> JSValue {
    if !has_failed {
        return made;
    }
    // SAFETY: the caller's promise.
    unsafe { qjs::JS_FreeValue(ctx, made) };
    qjs::JS_EXCEPTION
}
