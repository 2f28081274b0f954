//! Surveys CUDA and HIP.

use super::library::{Headers, Library, Pass};
use super::{Platform, intrinsics, ptx};
use crate::compile::is_python;
use crate::opencl::cxx::{self, Job, Toolkit};
use crate::options::BuildOptions;
use crate::source::SourceMap;
use crate::survey::Survey;
use crate::{Input, Target, preprocess, python};

pub fn survey(input: &Input, options: &BuildOptions, target: &Target, host: Option<&Library>) -> Survey {
    let (mut sources, mut options) = (SourceMap::default(), options.clone());
    sources.add(input.file_name, input.source);
    let is_embedded = is_python(input.file_name, input.source);
    if is_embedded && python::extract(&mut sources, &mut options, &mut Vec::new(), &mut Vec::new()).is_none() {
        return Survey { sources, is_embedded, ..Survey::default() };
    }
    let platform = Platform::new(input, target);
    let pass = host.map(|library| Pass { library, is_host: false });
    let headers = pass.as_ref().map(|pass| pass as &dyn Headers);
    let unit = preprocess::cuda::preprocess(sources, input, &options, &platform, headers);
    let toolkit = Toolkit { intrinsic: intrinsics::emit, assembly: ptx::emit };
    let job = if host.is_some() { Job::Device } else { Job::Kernels };
    Survey { is_embedded, ..cxx::survey(&unit, &options, &platform.target(), &toolkit, job) }.of(unit)
}
