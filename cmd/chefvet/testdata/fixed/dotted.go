package main

import (
	. "github.com/contextchef/contextchef/chef"
)

func dotted() (*Chef, error) { return New(Config{OnBeforeCompile: retrieve}) }
