package proc

const QuietGrace = quietGrace
