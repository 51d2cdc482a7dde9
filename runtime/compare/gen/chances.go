package gen

// The probabilities with which the generator makes its choices.
const (
	// Choosing the input to mutate.
	chanceRecombine      = 0.3 // mix the arguments of several productive inputs
	chanceProductiveBase = 0.4 // start from a productive input, and not from the corpus

	// Building a sequence of calls on an object.
	chanceMutateConstructor = 0.5
	chanceRedrawGetter      = 0.5 // draw again after drawing a member without parameters
	chanceShareArgument     = 0.8 // reuse an argument of an earlier call

	// Mutating a call.
	chanceRedrawOptional = 0.5 // draw again after drawing an optional parameter
	chanceOmitOptional   = 0.15
	chanceCopyArgument   = 0.15
	chanceSwapArguments  = 0.1
	chanceFreshArgument  = 0.2

	// Recombining calls.
	chanceTakeFromPool = 0.6
	chanceNearTwin     = 0.7 // make one argument a mutation of another
	chanceRenumber     = 0.3 // for each number in a string

	// Mutating a value.
	chanceResample     = 0.07 // replace it by a sample
	chanceNegate       = 0.25
	chanceFraction     = 0.7 // stay between 0 and 1, where all samples are
	chanceDropField    = 0.2
	chanceDescending   = 0.3
	chanceOtherKeyword = 0.7 // replace a word that the code names by another word
	chanceSampleLetter = 0.5 // draw a letter from a sample, and not from the alphabet
	chanceChangeNumber = 0.7 // change a number in a text, and not a word
	chanceConstant     = 0.4 // change that number to one that the code names

	// Probing for lines that have not been reached.
	chanceMarkArgument = 0.5
	chanceMarkWhole    = 0.3 // put the marks around the whole string
	chanceJoinStrings  = 0.3

	// Mutating a program's input.
	chanceResize   = 0.5
	chancePeerWord = 0.6 // replace a word by another of its list or column
)
