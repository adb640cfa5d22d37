//! A workaround for candle's thread count.

/// Sets `RAYON_NUM_THREADS` to rayon's own default, unless it is set. Without that variable, candle
/// reads `/proc/cpuinfo` at every matrix product, which can take longer than the product.
///
/// # Safety
/// No other thread may be running, as for [`std::env::set_var`].
#[expect(unsafe_code)]
pub unsafe fn set_thread_count_variable() {
    const NAME: &str = "RAYON_NUM_THREADS";
    if let (None, Ok(count)) = (std::env::var_os(NAME), std::thread::available_parallelism()) {
        // SAFETY: the caller guarantees that no other thread reads the environment.
        unsafe { std::env::set_var(NAME, count.to_string()) };
    }
}
