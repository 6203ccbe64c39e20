// Package latent fits low-dimensional trajectories to a population's activity.
//
// In every model a latent state z follows linear Gaussian dynamics, and a decoder
// turns it into each unit's rate. A recognition network reads each bin as Gaussian
// evidence about z, which gives a posterior in time linear in the trial's length.
// PLDS and PfLDS follow Gao et al. (2016), and the structured variational
// autoencoder, with its mixture form, Johnson et al. (2016).
//
// Fit is never given the test trials, so Model.Score on them is held out. The same
// data and options give the same bits for any number of jobs.
package latent
