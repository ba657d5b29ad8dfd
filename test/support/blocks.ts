// Pieces of configuration that several test files write.
export const terraformData = (name: string, body = '') => `resource "terraform_data" "${name}" {\n ${body}\n}\n`;

/** A call of the module in ./m. */
export const call = (name: string, body = '') => `module "${name}" {\n source = "./m"\n ${body}\n}\n`;

export const importing = (to: string, id: string) => `import {\n  to = ${to}\n  id = ${JSON.stringify(id)}\n}\n`;

export const requiring = (name: string, source: string, version?: string) =>
  `terraform {\n required_providers {\n ${name} = { source = "${source}"${version ? `, version = "${version}"` : ''} }\n}\n}\n`;

/** A provisioner that makes the file `waiting`, and then holds its resource until the file `release` appears. */
export const GATE =
  'provisioner "local-exec" { command = "touch waiting; for i in $(seq 600); do [ -e release ] && break; sleep 0.1; done" }';
