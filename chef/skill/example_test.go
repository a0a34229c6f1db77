package skill_test

import (
	"fmt"
	"testing/fstest"

	"github.com/contextchef/contextchef/chef/skill"
)

func ExampleLoad() {
	skills, err := skill.Load(fstest.MapFS{
		"triage/SKILL.md": {Data: []byte("---\ndescription: Sorts bugs: new ones first\n---\nRead each report.")},
		"draft/SKILL.md":  {Data: []byte("---\nname: draft\n")},
	})
	fmt.Println(err)
	fmt.Println(skill.Listing(skills, skill.ListOptions{}))
	// Output:
	// skill: draft/SKILL.md: line 1: the frontmatter has no closing "---" line
	// <available_skills>
	// - triage: Sorts bugs: new ones first
	// </available_skills>
}

func ExampleSkill_Render() {
	s := skill.Skill{Name: "port", Instructions: "Port $0 to $language.", ArgumentNames: []string{"part", "language"}}
	fmt.Println(s.Render(`"the parser" Go`, skill.RenderOptions{}).Block())
	// Output:
	// <active_skill name="port">
	// Port the parser to Go.
	// </active_skill>
}

func ExampleFind() {
	_, err := skill.Find([]skill.Skill{{Name: "plan"}, {Name: "review"}}, "deploy")
	fmt.Println(err)
	// Output: there is no skill "deploy"; the skills are ["plan" "review"]
}
