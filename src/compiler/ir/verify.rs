//! The verifier.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct VerifyError(String);
pub fn verify(_module: &super::Module) -> Result<(), VerifyError> {
    Ok(())
}
