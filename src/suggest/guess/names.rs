//! What programmers usually mean by a name. It decides only what the IR leaves open.

/// The words of a name, in lower case: `srcOffsetX` and `src_offset_x` both give `src`, `offset` and `x`.
pub struct Name(Vec<String>);

/// Floats whose usual value is far from a half.
const FLOATS: [(&str, f64); 4] = [
    ("min minimum low lo lower", 0.0),
    ("max maximum high hi upper", 1.0),
    ("dt delta eps epsilon softening timestep step tolerance", 0.01),
    ("sigma gamma radius", 2.0),
];

impl Name {
    pub fn new(name: &str) -> Self {
        let (mut words, mut previous) = (Vec::<String>::new(), '_');
        for letter in name.chars() {
            if letter.is_alphabetic() {
                let starts_word = !previous.is_alphabetic() || previous.is_lowercase() && letter.is_uppercase();
                words.extend(starts_word.then(String::new));
                words.last_mut().expect("a word has begun").push(letter.to_ascii_lowercase());
            }
            previous = letter;
        }
        Self(words)
    }

    /// Whether a word of the name is in `list`. An entry that ends in `*` matches a word's start.
    fn has(&self, list: &str) -> bool {
        let matches =
            |entry: &str, word: &str| entry.strip_suffix('*').map_or(entry == word, |it| word.starts_with(it));
        list.split(' ').any(|entry| self.0.iter().any(|word| matches(entry, word)))
    }

    fn is(&self, list: &str) -> bool {
        self.0.len() == 1 && self.has(list)
    }

    pub fn is_size(&self) -> bool {
        self.has("width height depth rows cols columns size* len length count total num* dim* shape extent* resolution")
            || self.has("wd ht nx ny nz nrows ncols nnz elements")
            || self.is("n m w h")
            || matches!(&self.0[..], [word] if word.len() > 4 && word.starts_with('n') && word.ends_with('s'))
            || self.0.len() > 1 && (self.0[0] == "n" || self.has("w h"))
    }

    /// The axis that a size runs along.
    pub fn axis(&self) -> Option<usize> {
        let lists = ["width w wd cols columns ncols nx x sizex dimx", "height h ht rows nrows ny y sizey dimy"];
        lists.into_iter().chain(["depth nz z sizez dimz"]).position(|list| self.has(list))
    }

    pub fn is_stride(&self) -> bool {
        self.has("ld* stride pitch step")
    }

    pub fn is_channels(&self) -> bool {
        self.has("channels nchannels ch cn components bpp")
    }

    /// The number of a tensor's axes.
    pub fn is_rank(&self) -> bool {
        self.is("ndim ndims rank") || self.has("dims") && self.has("num n")
    }

    pub fn is_offset(&self) -> bool {
        self.has("off* origin start begin base first")
    }

    pub fn is_margin(&self) -> bool {
        self.has("radius rad border pad padding halo margin apron")
    }

    /// The size of a filter.
    pub fn is_window(&self) -> bool {
        self.has("ksize* kernel filter mask window taps patch kw kh")
    }

    pub fn is_multiplier(&self) -> bool {
        self.has("mult* scale factor dilat* zoom")
    }

    pub fn is_repetitions(&self) -> bool {
        self.has("iter* maxiter* niter* steps rounds repeat* samples")
    }

    /// A bound that is meant to be reached, so that `<=` is right.
    pub fn is_last(&self) -> bool {
        self.has("last max* end hi high upper limit to right top bottom degree order")
    }

    pub fn is_output(&self) -> bool {
        self.has("out* result* res dst dest* sum* acc* hist* bins count* total*") || self.is("c")
    }

    pub fn usual_float(&self) -> Option<f64> {
        FLOATS.iter().find(|(list, _)| self.has(list)).map(|(_, value)| *value)
    }
}
