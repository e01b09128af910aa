// What miniquad's gl.js, which the build copies from that crate, leaves in the global scope.

declare const wasm_memory: WebAssembly.Memory;
declare const wasm_exports:
  | {
      key_down(key: number | undefined, modifiers: number, repeat: boolean): void;
      key_up(key: number | undefined, modifiers: number): void;
      key_press(character: number): void;
      focus(hasFocus: boolean): void;
      main(): void;
    }
  | undefined;
declare const importObject: { env: WebAssembly.ModuleImports };
declare function into_sapp_keycode(code: string): number | undefined;
