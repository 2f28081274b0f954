//! Suggests a whole launch for a kernel: its range, its local size and all of its arguments. It reads the IR and the
//! kernel's signature, so it serves every language. What the user has `given` is fixed, and the rest follows.
//!
//! 1. `survey` reads from the IR how the kernel uses its arguments. A CUDA kernel may need a `stand_in` for that.
//! 2. `guess` gives each a role and a value, and `spell` writes those as a launch has them.
//! 3. `prove` tries the launch on the simulator (`bind`) and measures the buffers (`lengths`), and `search` mends what goes wrong.
//! 4. `needs` says what is left for the user, if anything is, and `enlarge` scales the launch up if that was asked for.

mod bind;
mod enlarge;
mod given;
mod guess;
mod lengths;
mod needs;
mod prove;
mod search;
mod spell;
mod stand_in;
mod survey;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use self::given::Arguments;
use self::guess::{GroupLimits, Guesser};
use self::prove::Prover;
use self::spell::{list, object, quoted};
use self::stand_in::StandIn;
use self::survey::Survey;
use crate::cl::{Code, Error, Result};
use crate::compiler::{Compiler, Includes};
use crate::device::{KernelModel, Overrides, Profile};
use crate::launch::{Attachment, VERSION};
use crate::report::InspectOptions;
use crate::single_kernel::SingleKernel;
use crate::text;

/// For CUDA's `extern __shared__`: two tiles of 32 by 32 floats, which every device has room for.
const GUESSED_SHARED_BYTES: u64 = 8192;
/// The most that is guessed for a kernel that needs more. The H100 has room for it.
const MAX_GUESSED_SHARED_BYTES: u64 = 224 << 10;

/// What the user has chosen beyond the [`InspectOptions`].
#[derive(Clone, Default)]
pub struct Chosen<'a> {
    /// An object with any of a launch's `global`, `offset` and `args`, the last by name, and `elements`. Empty stands for none.
    pub json: &'a [u8],
    pub attachments: Vec<Attachment>,
}

/// Notes each header that the compiler reads, so that the launch can carry it.
struct Recorder<'a> {
    includes: &'a dyn Includes,
    headers: RefCell<BTreeMap<String, String>>,
}

impl Includes for Recorder<'_> {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        let bytes = self.includes.read(path)?;
        self.headers.borrow_mut().extend(text::decode(&bytes).ok().map(|text| (path.to_owned(), text.into_owned())));
        Some(bytes)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.includes.list(folder)
    }
}

/// The JSON of a launch for one kernel of `file`. The caller, who has the given arguments, puts them in: one that was
/// given whole is `null` here, and a struct lacks the fields that were given.
pub fn suggest_launch(
    compiler: Compiler,
    file: &[u8],
    profile: &Arc<Profile>,
    options: &InspectOptions,
    chosen: Chosen,
    includes: &dyn Includes,
) -> Result<String> {
    suggest(compiler, file, profile, options, chosen, includes, Vec::new())
}

/// `guessed` has those of the `options` that are guesses too.
fn suggest(
    compiler: Compiler,
    file: &[u8],
    profile: &Arc<Profile>,
    options: &InspectOptions,
    chosen: Chosen,
    includes: &dyn Includes,
    mut guessed: Vec<String>,
) -> Result<String> {
    let request = options.check()?;
    let recorder = Recorder { includes, headers: RefCell::default() };
    let SingleKernel { compilation, index } = SingleKernel::build(compiler, file, profile, &request, &recorder)?;
    let compilation = Arc::new(compilation);
    let module = compilation.module.as_ref().expect("the build has succeeded");
    let kernel = &module.kernels[index];
    let cuda = kernel.cuda.as_deref();
    if cuda.is_some_and(|cuda| cuda.has_dynamic_shared) && compilation.options.dynamic_shared.is_none() {
        let options = InspectOptions { shared: Some(GUESSED_SHARED_BYTES), ..options.clone() };
        return suggest(compiler, file, profile, &options, chosen, includes, vec!["shared".to_owned()]);
    }
    let is_overloaded = module.kernels.iter().filter(|other| other.name == kernel.name).count() > 1;
    let name = cuda.filter(|_| is_overloaded).and_then(|cuda| cuda.symbol.as_ref()).unwrap_or(&kernel.name);
    let (build_options, language) = (request.build_options.to_owned(), Some(compilation.language));
    let model =
        KernelModel::new(profile, module, index, &Overrides { build_options, language, ..Overrides::default() });
    let model = model.map_err(|reason| Error::new(Code::INVALID_VALUE, reason))?;
    let sub_group_size = model.sub_group_size.value;

    let (own_count, stand_in) = (kernel.arguments.len(), StandIn::of(module, index));
    let (tried, index) = match &stand_in {
        Some(stand_in) => (Arc::new(compilation.with_module(stand_in.module.clone())), 0),
        None => (compilation.clone(), index),
    };
    let module = tried.module.as_ref().expect("the build has succeeded");
    let kernel = &module.kernels[index];
    let survey = Survey::of(module, index);
    let guessed_shared = options.shared.filter(|_| !guessed.is_empty()).map(|bytes| (bytes, chosen.clone()));
    let (given, fixed) = Arguments::read(chosen, &request, kernel, &survey)?;
    let limits = GroupLimits {
        work_items: model.max_work_group_size.value,
        sides: profile.limits.work_item_sizes,
        sub_group_size,
    };
    let guesser = Guesser::new(kernel, &survey, &fixed, limits);
    let mut prover = Prover::new(&guesser, &given, (&tried, index), &model);
    let mut proof = search::search(&mut prover)?;
    if let Some((bytes, chosen)) = guessed_shared.filter(|_| search::leaves_an_array(&proof, &prover)) {
        let end = guesser.array_end(&proof.choice, bytes);
        if end > bytes && end <= MAX_GUESSED_SHARED_BYTES {
            let options =
                InspectOptions { shared: Some(end.next_multiple_of(GUESSED_SHARED_BYTES)), ..options.clone() };
            return suggest(compiler, file, profile, &options, chosen, includes, guessed);
        }
    }
    let mut needs = needs::list(&proof, &prover, &model);
    if let Some(elements) = given.elements {
        proof.guess = enlarge::enlarged(&guesser, &given, &proof, elements);
    }

    let sizes = |sizes: &[u64]| list(sizes[..guesser.dimensions].iter().map(u64::to_string));
    guessed.extend(fixed.global.is_none().then(|| "global".to_owned()));
    guessed.extend((fixed.local.is_none() && kernel.required_work_group_size.is_none()).then(|| "local".to_owned()));
    let mut args = Vec::new();
    let added = kernel.arguments.iter().enumerate().skip(own_count).map(|(index, parameter)| {
        let spelt = spell::argument(parameter, index, &survey, &given, &proof.guess, &[]);
        (&*parameter.name, spelt.map_or("null".into(), |spelt| spelt.json))
    });
    let (addresses, variables) = stand_in.as_ref().map(|stand_in| stand_in.place(added.collect())).unwrap_or_default();
    for (index, parameter) in kernel.arguments[..own_count].iter().enumerate() {
        let spelt = spell::argument(parameter, index, &survey, &given, &proof.guess, &addresses);
        let local = request.local_arguments.get(&index).map(|bytes| object(&[("local", bytes.to_string())]));
        let (json, paths) = spelt.map_or((local.unwrap_or("null".into()), Vec::new()), |it| (it.json, it.paths));
        args.push((&*parameter.name, json));
        guessed.extend(paths);
    }
    guessed.extend(variables.iter().map(|(name, _)| format!("variables.{name}")));
    let headers = recorder.headers.into_inner();
    let headers: Vec<_> = headers.iter().map(|(path, text)| (&**path, quoted(text))).collect();
    needs.iter_mut().for_each(|need| compilation.language.reword(&mut need.message));
    let need =
        |need: &crate::launch::Need| object(&[("field", quoted(&need.field)), ("message", quoted(&need.message))]);
    let source = text::decode(file).expect("it has compiled");
    let instances = options.instantiate.as_ref().filter(|names| !names.is_empty());
    let fields = [
        ("version", Some(VERSION.to_string())),
        ("kernel", Some(quoted(name))),
        ("global", Some(sizes(&proof.guess.global))),
        ("local", Some(sizes(&proof.guess.local))),
        ("offset", (given.offset != [0; 3]).then(|| sizes(&given.offset))),
        ("args", Some(object(&args))),
        ("variables", (!variables.is_empty()).then(|| object(&variables))),
        ("guessed", Some(list(guessed.iter().map(|path| quoted(path))))),
        ("needs", (!needs.is_empty()).then(|| list(needs.iter().map(need)))),
        ("fileName", options.file_name.as_deref().map(quoted)),
        ("language", options.language.map(|language| serde_json::json!(language).to_string())),
        ("instantiate", instances.map(|names| list(names.iter().map(|name| quoted(name))))),
        ("shared", options.shared.map(|bytes| bytes.to_string())),
        ("options", options.options.as_deref().filter(|options| !options.is_empty()).map(quoted)),
        ("source", Some(quoted(&source))),
        ("includes", (!headers.is_empty()).then(|| object(&headers))),
    ];
    Ok(object(&fields.into_iter().filter_map(|(key, json)| Some((key, json?))).collect::<Vec<_>>()))
}
