package main

import "github.com/spf13/cobra"

func (a *app) modelCommands() []*cobra.Command { return nil }

func (a *app) modelSimulations() []*cobra.Command { return nil }
