"""Makes traces of a training case, with the chain or a language model as the teacher."""
