//! Containment on Unix: a forked copy of this process compiles one shader, and watches its own use of the machine.
//!
//! The tables of built-in names are built here, from no user's text, so that every copy inherits them.

use std::io::{self, PipeWriter};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{PoisonError, RwLock, mpsc};
use std::{mem, panic, ptr, thread};

use super::{CHECK_INTERVAL, EXIT_MEMORY, EXIT_TIME, MAX_BYTES, MAX_SECONDS, STACK_BYTES, Stop, receive, send};
use crate::glsl::Stage;
use crate::glsl::front::glslang::{self, Outcome};

/// The versions whose tables are built. Forks hold it for reading, so that none copies a lock that glslang holds.
static PREPARED: RwLock<Vec<String>> = RwLock::new(Vec::new());

/// In the copy: how much memory it began with.
static INHERITED_BYTES: AtomicU64 = AtomicU64::new(0);

pub fn compile(version: String, text: &str, stage: Stage) -> Result<Outcome, Stop> {
    if !PREPARED.read().unwrap_or_else(PoisonError::into_inner).contains(&version) {
        let mut prepared = PREPARED.write().unwrap_or_else(PoisonError::into_inner);
        glslang::prepare(&version);
        prepared.push(version);
    }
    let (answer, answered) = mpsc::channel();
    let text = text.to_owned();
    // The copy has only the thread that forked, and so gets its stack.
    let supervisor = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let (copy, reader) = match start_copy(&text, stage) {
            Ok(started) => started,
            Err(cause) => return answer.send(Err(Stop::System(cause))),
        };
        match receive(reader) {
            Ok(outcome) => answer.send(Ok(outcome)).inspect(|()| _ = wait(copy)),
            Err(_) => answer.send(Err(Stop::from_exit(wait(copy)))),
        }
    });
    supervisor.map_err(Stop::System)?;
    answered.recv().unwrap_or(Err(Stop::Crash))
}

fn start_copy(text: &str, stage: Stage) -> io::Result<(libc::pid_t, io::PipeReader)> {
    let _no_tables_in_the_making = PREPARED.read().unwrap_or_else(PoisonError::into_inner);
    let (reader, writer) = io::pipe()?;
    // SAFETY: the copy takes no lock but glslang's, which is free, and the allocator's, which the C library makes
    // whole across a fork. It never returns from `serve`.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            drop(reader);
            serve(text, stage, writer)
        }
        copy => Ok((copy, reader)),
    }
}

fn serve(text: &str, stage: Stage, writer: PipeWriter) -> ! {
    INHERITED_BYTES.store(usage().1, Ordering::Relaxed);
    let interval = libc::timeval { tv_sec: 0, tv_usec: CHECK_INTERVAL.as_micros() as _ };
    // SAFETY: each call is given valid arguments, and the handlers call only `getrusage` and `_exit`.
    unsafe {
        // What glslang prints as it fails an assertion is no message for a user.
        libc::close(libc::STDOUT_FILENO);
        libc::close(libc::STDERR_FILENO);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT, libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            handle(signal, give_up);
        }
        handle(libc::SIGALRM, check_limits);
        let mut none = mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, ptr::null_mut());
        libc::setitimer(
            libc::ITIMER_REAL,
            &libc::itimerval { it_interval: interval, it_value: interval },
            ptr::null_mut(),
        );
    }
    let sent = panic::catch_unwind(|| send(&glslang::compile(text, stage), writer));
    exit(i32::from(!matches!(sent, Ok(Ok(())))))
}

/// # Safety
/// `handler` is safe to run at any moment.
unsafe fn handle(signal: libc::c_int, handler: extern "C" fn(libc::c_int)) {
    // SAFETY: zeros are a valid action, and the caller answers for the handler.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler as libc::sighandler_t;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART;
        libc::sigaction(signal, &action, ptr::null_mut());
    }
}

extern "C" fn give_up(_signal: libc::c_int) {
    exit(1)
}

/// macOS does not enforce `RLIMIT_AS`, and on Linux it would count all that the parent has mapped.
extern "C" fn check_limits(_signal: libc::c_int) {
    let (seconds, bytes) = usage();
    if bytes.saturating_sub(INHERITED_BYTES.load(Ordering::Relaxed)) > MAX_BYTES {
        exit(EXIT_MEMORY);
    }
    if seconds >= MAX_SECONDS as f64 {
        exit(EXIT_TIME);
    }
}

/// Processor time, and peak memory in bytes.
fn usage() -> (f64, u64) {
    // SAFETY: zeros are a valid `rusage`, which the call fills.
    let usage = unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    (seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss as u64 * unit)
}

fn exit(code: i32) -> ! {
    // SAFETY: it ends the copy without running the parent's exit handlers or flushing its buffers.
    unsafe { libc::_exit(code) }
}

/// The copy's exit code, unless a signal ended it.
fn wait(copy: libc::pid_t) -> Option<i32> {
    let mut status = 0;
    // SAFETY: `status` is valid for writing.
    while unsafe { libc::waitpid(copy, &mut status, 0) } == -1 {
        if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return None;
        }
    }
    libc::WIFEXITED(status).then(|| libc::WEXITSTATUS(status))
}
